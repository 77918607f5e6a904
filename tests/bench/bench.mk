# make bench   measure speed and memory, beside the real kube-scheduler. BENCH holds the arguments
#              of bench.py, such as BENCH='spread day --repeats 1'.

BARE_PARSE := $(BUILD)/tests/bench/bare_parse

$(BARE_PARSE): $(BARE_PARSE).o $(ARCHIVE)
	@$(CC) $(CFLAGS) $(LDFLAGS) $^ $(LDLIBS) -o $@

.PHONY: bench
bench: $(PROGRAM) $(BUILD)/libschedsim.so $(BARE_PARSE)
	@$(PYTHON) -B tests/bench/bench.py --schedsim $(PROGRAM) --bare-parse $(BARE_PARSE) $(BENCH)

-include $(BARE_PARSE).d
