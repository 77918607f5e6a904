# make fuzz   feed the loader mutated input under ASan and UBSan, for FUZZ_SECONDS; with
#             FUZZ_TARGET=cel, the compiler and evaluator of device selectors. It needs clang and
#             its runtime (Debian: clang libclang-rt-dev). Failing inputs land in build/fuzz.

FUZZ_TARGET ?= loader
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_DATA := $(FUZZ_BUILD)/$(FUZZ_TARGET)
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZ_PROGRAMS := $(addprefix $(BUILD)/tests/fuzz/,loader cel)

$(BUILD)/tests/fuzz/cel: $(BUILD)/tests/support/cel_device.o
$(FUZZ_PROGRAMS): %: %.o $(ARCHIVE)
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $(filter %.o,$^) $(ARCHIVE) $(LDLIBS) -o $@

.PHONY: fuzz
fuzz:
	@$(MAKE) --no-print-directory $(FUZZ_BUILD)/tests/fuzz/$(FUZZ_TARGET) BUILD=$(FUZZ_BUILD) \
		CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_FLAGS)' WERROR=
	@$(PYTHON) -B tests/fuzz/seeds.py $(FUZZ_TARGET) $(FUZZ_DATA)
	$(FUZZ_BUILD)/tests/fuzz/$(FUZZ_TARGET) -max_total_time=$(FUZZ_SECONDS) -max_len=4096 \
		-timeout=10 -dict=$(FUZZ_DATA)/words.txt -artifact_prefix=$(FUZZ_DATA)/ $(FUZZ_DATA)/corpus

-include $(FUZZ_PROGRAMS:=.d)
