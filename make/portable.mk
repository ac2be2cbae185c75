# The C++ tests under two other toolchains, with warnings as errors. Not part of CI.
.PHONY: test-portable test-libcxx test-conda

test-portable: test-libcxx test-conda

portable_options = -S . -G Ninja --log-level=WARNING -DCMAKE_UNITY_BUILD=$(UNITY) -DHULLSPEED_WERROR=ON \
                   -DHULLSPEED_FETCH=OFF -DHULLSPEED_TESTS=ON -DCMAKE_CXX_COMPILER_LAUNCHER=$$(command -v ccache)

# Clang with libc++, as on macOS.
libcxx_prefix = $(abspath $(BUILD)-libcxx/prefix)

$(libcxx_prefix).done: scripts/libcxx_prefix.sh
	@scripts/setup.sh build portable/clang
	scripts/libcxx_prefix.sh $(libcxx_prefix)
	@touch $@

test-libcxx: $(libcxx_prefix).done
	@scripts/setup.sh build gpu portable/clang
	@cmake $(portable_options) -B $(BUILD)-libcxx --toolchain $(libcxx_prefix)/toolchain.cmake >/dev/null
	cmake --build $(BUILD)-libcxx -- -k 0
	ctest --test-dir $(BUILD)-libcxx --output-on-failure -j $(CMAKE_BUILD_PARALLEL_LEVEL)

# The newest g++, CMake and libraries, as in Homebrew or a new distribution.
conda_prefix = $(abspath $(BUILD)-conda/prefix)

# conda-forge lacks libcsv. It is plain C, so the system's build serves.
$(conda_prefix).done: packages/portable/conda-forge.txt
	@command -v micromamba >/dev/null || { echo "make test-conda needs micromamba on the PATH." >&2; exit 2; }
	@scripts/setup.sh build
	rm -rf $(conda_prefix)
	micromamba create -q -y -p $(conda_prefix) --override-channels -c conda-forge -f $<
	cp $$(dpkg -L libcsv-dev | grep '/include/csv\.h$$') $(conda_prefix)/include
	cp -P $$(dpkg -L libcsv-dev libcsv3 | grep '/libcsv\.so') $(conda_prefix)/lib
	@touch $@

test-conda: $(conda_prefix).done
	@scripts/setup.sh build gpu
	@$(conda_prefix)/bin/cmake $(portable_options) -B $(BUILD)-conda -DCMAKE_PREFIX_PATH=$(conda_prefix) \
	  -DCMAKE_C_COMPILER=$(conda_prefix)/bin/gcc -DCMAKE_CXX_COMPILER=$(conda_prefix)/bin/g++ >/dev/null
	$(conda_prefix)/bin/cmake --build $(BUILD)-conda -- -k 0
	$(conda_prefix)/bin/ctest --test-dir $(BUILD)-conda --output-on-failure -j $(CMAKE_BUILD_PARALLEL_LEVEL)
