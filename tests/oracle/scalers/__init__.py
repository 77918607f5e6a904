"""Cases and recorders for the real node autoscalers."""
