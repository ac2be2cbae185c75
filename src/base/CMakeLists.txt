hullspeed_part(base fmt::fmt)
target_link_libraries(hullspeed_base PRIVATE $<BUILD_INTERFACE:FastFloat::fast_float>)
