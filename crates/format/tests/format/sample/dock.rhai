let toll = 1;
log("docked");
