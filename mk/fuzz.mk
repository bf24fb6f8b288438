# `make fuzz` runs libFuzzer under ASan and UBSan, ten minutes for each of three runs.
# `make fuzz FUZZ_RUNS=log FUZZ_SECONDS=60` picks. What it learns is kept in build/fuzz/inputs;
# an input that fails lands in build/fuzz, and belongs in tests/fuzz/found once it is mended.

FUZZ_RUNS ?= log packing catalog
FUZZ_SECONDS ?= 600
FLAGS_fuzz := $(FLAGS_sanitize) -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp \
	-DFUZZ_SHRINK=128

FUZZERS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/fuzz/fuzz_*.c))

.PHONY: fuzz fuzzers

fuzz:
	@$(MAKE) --no-print-directory FLAVOUR=fuzz CC=clang fuzzers
	@for run in $(FUZZ_RUNS); do \
		tests/fuzz/seed $$run build/fuzz/seeds/$$run && mkdir -p build/fuzz/inputs/$$run && \
		build/fuzz/tests/fuzz/fuzz_$$(echo $$run | sed s/packing/log/) -max_len=6000 -timeout=20 -entropic=0 \
			-max_total_time=$(FUZZ_SECONDS) -artifact_prefix=build/fuzz/ -verbosity=0 \
			-print_final_stats=1 build/fuzz/inputs/$$run build/fuzz/seeds/$$run || exit 1; \
	done

fuzzers: $(FUZZERS)

$(FUZZERS): %: %.o $(BUILD)/tests/unit/log_rows.o $(BUILD)/libavreport.a
	$(call show,LINK)$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)
