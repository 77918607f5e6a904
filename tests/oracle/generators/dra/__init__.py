"""Random drafts with dynamic resource allocation."""
