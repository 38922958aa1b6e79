// The third line fails.
let fuse = 0;
let bang = 10 / fuse;
