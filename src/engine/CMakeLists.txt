hullspeed_part(engine hullspeed_base $<TARGET_NAME_IF_EXISTS:hullspeed_plan> $<TARGET_NAME_IF_EXISTS:hullspeed_data> TBB::tbb)
