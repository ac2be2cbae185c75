# `make` builds build/hullspeed. Each target installs what it needs. The files in make/ add more targets.
BUILD ?= build
PYTHON ?= .venv/bin/python
# Each folder compiles as one file, which is quickest from clean. With UNITY=OFF, edits rebuild faster.
UNITY ?= ON
WERROR ?= $(if $(CI),ON,OFF)
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)

configure = cmake -S . -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=$(UNITY) -DHULLSPEED_WERROR=$(WERROR) \
            -DCMAKE_CXX_COMPILER_LAUNCHER=$$(command -v ccache)

.PHONY: all demo venv clean
.NOTPARALLEL:

all:
	@scripts/setup.sh build
	@$(configure) -B $(BUILD) >/dev/null
	@cmake --build $(BUILD) --target hullspeed

demo:
	@scripts/with_progress.sh $(BUILD)/demo/build.log $(MAKE) --no-print-directory all
	@scripts/demo.sh $(BUILD)

venv: .venv/installed
.venv/installed: $(wildcard requirements/*.txt)
	@scripts/setup.sh python
	python3 -m venv .venv
	$(PYTHON) -m pip install -q --no-compile --disable-pip-version-check $(addprefix -r ,$^)
	@touch $@

clean:
	rm -rf $(BUILD) build-* dist .venv

include $(sort $(wildcard make/*.mk))
