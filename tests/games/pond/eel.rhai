let caught = net.len;
increment_tracker("haul", caught + haul);
