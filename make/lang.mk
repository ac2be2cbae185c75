.PHONY: test-oracles fuzz-strategy

test:: test-oracles
test-oracles: all venv
	HULLSPEED=$(BUILD)/hullspeed $(PYTHON) -m pytest -q tests/oracles

FUZZ_SECONDS ?= 600
strategy_fuzzer = $(BUILD)/fuzz/strategy
strategy_fuzzed = $(wildcard src/lang/*.cpp src/lang/*/*.cpp src/plan/*.cpp src/base/*.cpp)

# The ordinary build supplies the embedded prelude, and the data library behind timeframes.
$(strategy_fuzzer): fuzz/strategy.cpp $(strategy_fuzzed) $(wildcard src/lang/*.h src/lang/*/*.h src/plan/*.h) src/lang/strategy/prelude.strategy | all
	scripts/setup.sh fuzz
	mkdir -p $@-corpus
	clang++-19 -std=c++20 -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	  -D_GLIBCXX_ASSERTIONS -Iinclude -Isrc -I$(BUILD)/src/lang $(addprefix -include ,$(strategy_fuzzed)) $< \
	  $(BUILD)/src/data/libhullspeed_data.a -lfmt -ldate-tz -larchive -lz -lcsv -o $@

fuzz-strategy: $(strategy_fuzzer)
	cp examples/*.strategy $<-corpus
	split -l 8 src/lang/strategy/prelude.strategy $<-corpus/prelude-
	$< $<-corpus -max_total_time=$(FUZZ_SECONDS) -max_len=2000 -timeout=30 -artifact_prefix=$<-
