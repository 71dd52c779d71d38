const uint MARK = 0x5a5a0001u;
