hullspeed_part(engine hullspeed_trading TBB::tbb)
