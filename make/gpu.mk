# Every GPU test and benchmark, on the first GPU or on DEVICE. docs/gpu.md describes it.
.PHONY: gpu

DEVICE ?= $(shell $(BUILD)/hullspeed devices --format csv 2>/dev/null | grep ',gpu,' | head -n 1 | cut -d, -f1)
COMBINATIONS ?= 1000000
BARS ?= 150000
on_device = HULLSPEED_TEST_DEVICE=$(DEVICE)
sanitizer = $(shell PATH="$$PATH:/usr/local/cuda/bin" sh -c 'command -v compute-sanitizer')

gpu: all venv
	@$(BUILD)/hullspeed devices
	@test -n "$(DEVICE)" || { echo "No GPU was found. To try this on the CPU: make gpu DEVICE=opencl:0" >&2; exit 2; }
	@scripts/setup.sh test
	@$(configure) -B $(BUILD) -DHULLSPEED_TESTS=ON >/dev/null
	cmake --build $(BUILD) --target test_gpu test_engine bench_gpu
	$(on_device) $(BUILD)/tests/engine/gpu/test_gpu --gtest_brief=1
	$(on_device) $(BUILD)/tests/test_engine --gtest_brief=1 --gtest_filter='*gpu*:Properties.*:Rationals.*'
	@if [ -n "$(sanitizer)" ] && [ -n "$(filter cuda:%,$(DEVICE))" ]; then set -ex; \
	  $(on_device) $(sanitizer) --error-exitcode 1 $(BUILD)/tests/engine/gpu/test_gpu --gtest_brief=1 \
	    --gtest_filter='Fp32.*:Fp64.*:-*Cancelled'; \
	  $(on_device) HULLSPEED_CASES=0.2 $(sanitizer) --error-exitcode 1 $(BUILD)/tests/test_engine \
	    --gtest_brief=1 --gtest_filter='Properties.EnginesAgree*'; \
	else echo "compute-sanitizer was not run: it needs to be installed, and a cuda device."; fi
	$(BUILD)/bench/bench_gpu $(DEVICE) $(COMBINATIONS) $(BARS) > $(BUILD)/gpu.csv
	@cat $(BUILD)/gpu.csv
	$(PYTHON) bench/gpu_chart.py $(BUILD)/gpu.csv $(BUILD)/gpu.svg
