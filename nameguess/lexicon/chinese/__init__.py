"""The lattice that reads PinYin as Chinese words."""
