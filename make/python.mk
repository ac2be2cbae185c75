# The Python package: its extension, its stubs and its wheel.
.PHONY: python stubs wheel wheel-test source-test

# With paths made relative and the same compiler, a wheel's build finds the ordinary build's objects in ccache.
export CCACHE_BASEDIR ?= $(CURDIR)
same_flags = -DCMAKE_CXX_COMPILER_LAUNCHER=$(shell command -v ccache) -DHULLSPEED_WERROR=$(WERROR) \
             -DCMAKE_CXX_COMPILER=$(shell command -v $${CXX:-c++})

python: all venv
	@$(configure) -B $(BUILD) -DHULLSPEED_PYTHON=ON -DPython_EXECUTABLE=$(abspath $(PYTHON)) >/dev/null
	@cmake --build $(BUILD) --target hullspeed_python

stubs: python
	PYTHONPATH=$(BUILD)/python $(PYTHON) -m nanobind.stubgen -q -m hullspeed._core -o python/hullspeed/_core.pyi

# auditwheel copies in the shared libraries. It looks for patchelf on the PATH.
wheel: venv
	@scripts/setup.sh build
	rm -rf build-wheel/dist dist/hullspeed-*.whl
	CMAKE_ARGS="$(same_flags)" $(PYTHON) -m pip wheel -q --no-deps --no-build-isolation \
	  --config-settings build-dir=build-wheel -w build-wheel/dist .
	PATH="$(abspath $(dir $(PYTHON))):$$PATH" $(PYTHON) -m auditwheel repair -w dist build-wheel/dist/*.whl

wheel-test: wheel
	scripts/check_install.sh dist/hullspeed-*.whl

source-test:
	@scripts/setup.sh build python
	CMAKE_ARGS="$(same_flags)" scripts/check_install.sh git+file://$(CURDIR)@$$(git rev-parse HEAD)
