# The engine tests on 64-bit Arm, under qemu. Not part of CI.
.PHONY: test-arm

arm_root = $(abspath $(BUILD)-arm/sysroot)
arm_libraries = $(arm_root)/usr/lib/aarch64-linux-gnu:$(arm_root)/lib/aarch64-linux-gnu

$(arm_root).done: packages/build.txt packages/test.txt
	scripts/arm_sysroot.sh $(arm_root)
	@touch $@

test-arm: $(arm_root).done
	@scripts/setup.sh build arm
	@$(configure) -B $(BUILD)-arm -DHULLSPEED_TESTS=ON -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
	  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ -DCMAKE_SYSROOT=$(arm_root) \
	  $(foreach kind,PACKAGE LIBRARY INCLUDE,-DCMAKE_FIND_ROOT_PATH_MODE_$(kind)=ONLY) \
	  -DCMAKE_EXE_LINKER_FLAGS=-Wl,-rpath-link,$(arm_libraries) >/dev/null
	cmake --build $(BUILD)-arm --target test_engine
	HULLSPEED_TEST_DEVICE=none qemu-aarch64 -L $(arm_root) $(BUILD)-arm/tests/test_engine --gtest_brief=1
