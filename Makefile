# `make` builds build/hullspeed. Each target installs what it needs. The files in make/ add more targets.
BUILD ?= build
PYTHON ?= .venv/bin/python
# Each folder compiles as one file, which is quickest from clean. With UNITY=OFF, edits rebuild faster.
UNITY ?= ON
WERROR ?= $(if $(CI),ON,OFF)
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)

configure = cmake -S . -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=$(UNITY) -DHULLSPEED_WERROR=$(WERROR) \
            -DCMAKE_CXX_COMPILER_LAUNCHER=$$(command -v ccache)

.PHONY: all demo venv test test-tools test-cpp test-sanitized test-threads bench bench-engine clean
.NOTPARALLEL:

all:
	@scripts/setup.sh build
	@$(configure) -B $(BUILD) >/dev/null
	@cmake --build $(BUILD) --target hullspeed

demo: all
	$(BUILD)/hullspeed synth -o $(BUILD)/demo.csv
	$(BUILD)/hullspeed sweep examples/hull_cross.strategy $(BUILD)/demo.csv --top 10 --format table
	$(BUILD)/hullspeed verify examples/hull_cross.strategy $(BUILD)/demo.csv --all
	$(BUILD)/hullspeed sweep examples/sma_cross.strategy $(BUILD)/demo.csv --top 3 --format table --overfit \
	  --report $(BUILD)/demo.html

venv: .venv/installed
.venv/installed: $(wildcard requirements/*.txt)
	@scripts/setup.sh python
	python3 -m venv .venv
	$(PYTHON) -m pip install -q --disable-pip-version-check $(addprefix -r ,$^)
	@touch $@

test:: test-tools test-cpp test-sanitized

test-tools:
	@scripts/setup.sh $(filter-out fuzz arm,$(basename $(notdir $(wildcard packages/*.txt))))

test-cpp: test-tools all
	@$(configure) -B $(BUILD) -DHULLSPEED_TESTS=ON >/dev/null
	cmake --build $(BUILD)
	ctest --test-dir $(BUILD) --output-on-failure -j 2

# $(call sanitized,FOLDER,SANITIZERS) configures a second build.
sanitized = $(configure) -B $(1) -DHULLSPEED_TESTS=ON -DHULLSPEED_SANITIZE=$(2) -DCMAKE_BUILD_TYPE=None \
            -DCMAKE_CXX_FLAGS=-g1 >/dev/null

test-sanitized: test-tools
	@$(call sanitized,$(BUILD)-asan,address$(comma)undefined)
	cmake --build $(BUILD)-asan --target cpp_tests
	ctest --test-dir $(BUILD)-asan --output-on-failure -j 2

# Not part of `make test`. The GPU's tests are left out, since its drivers are not built for TSan.
test-threads: test-tools
	@$(call sanitized,$(BUILD)-tsan,thread)
	cmake --build $(BUILD)-tsan --target cpp_tests
	 HULLSPEED_TEST_DEVICE=none ctest --test-dir $(BUILD)-tsan --output-on-failure -j 2 -E gpu

comma := ,

bench:: bench-engine
bench-engine: all
	cmake --build $(BUILD) --target bench_engine
	$(BUILD)/bench/bench_engine

clean:
	rm -rf $(BUILD) build-* dist .venv

include $(sort $(wildcard make/*.mk))
