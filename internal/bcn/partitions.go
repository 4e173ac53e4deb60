package bcn

// partition2 splits a block in two. Bit t of second is set if texel t is in the
// second subset. Texel 0 anchors the first subset.
type partition2 struct {
	second uint16
	anchor uint8
}

// partition3 splits a block in three.
type partition3 struct {
	second, third uint16
	anchors       [2]uint8
}

var partitions2 = [64]partition2{
	{0xcccc, 15}, {0x8888, 15}, {0xeeee, 15}, {0xecc8, 15}, {0xc880, 15}, {0xfeec, 15}, {0xfec8, 15}, {0xec80, 15},
	{0xc800, 15}, {0xffec, 15}, {0xfe80, 15}, {0xe800, 15}, {0xffe8, 15}, {0xff00, 15}, {0xfff0, 15}, {0xf000, 15},
	{0xf710, 15}, {0x008e, 2}, {0x7100, 8}, {0x08ce, 2}, {0x008c, 2}, {0x7310, 8}, {0x3100, 8}, {0x8cce, 15},
	{0x088c, 2}, {0x3110, 8}, {0x6666, 2}, {0x366c, 2}, {0x17e8, 8}, {0x0ff0, 8}, {0x718e, 2}, {0x399c, 2},
	{0xaaaa, 15}, {0xf0f0, 15}, {0x5a5a, 6}, {0x33cc, 8}, {0x3c3c, 2}, {0x55aa, 8}, {0x9696, 15}, {0xa55a, 15},
	{0x73ce, 2}, {0x13c8, 8}, {0x324c, 2}, {0x3bdc, 2}, {0x6996, 2}, {0xc33c, 15}, {0x9966, 15}, {0x0660, 6},
	{0x0272, 6}, {0x04e4, 2}, {0x4e40, 6}, {0x2720, 8}, {0xc936, 15}, {0x936c, 15}, {0x39c6, 2}, {0x639c, 2},
	{0x9336, 15}, {0x9cc6, 15}, {0x817e, 15}, {0xe718, 15}, {0xccf0, 15}, {0x0fcc, 2}, {0x7744, 2}, {0xee22, 15},
}

var partitions3 = [64]partition3{
	{0x08cc, 0xf600, [2]uint8{3, 15}}, {0x8cc8, 0x7300, [2]uint8{3, 8}}, {0xcc80, 0x3310, [2]uint8{15, 8}}, {0xec00, 0x00ce, [2]uint8{15, 3}},
	{0x3300, 0xcc00, [2]uint8{8, 15}}, {0x00cc, 0xcc00, [2]uint8{3, 15}}, {0xff00, 0x00cc, [2]uint8{15, 3}}, {0xcccc, 0x3300, [2]uint8{15, 8}},
	{0x0f00, 0xf000, [2]uint8{8, 15}}, {0x0ff0, 0xf000, [2]uint8{8, 15}}, {0x00f0, 0xff00, [2]uint8{6, 15}}, {0x4444, 0x8888, [2]uint8{6, 15}},
	{0x6666, 0x8888, [2]uint8{6, 15}}, {0x2222, 0xcccc, [2]uint8{5, 15}}, {0x136c, 0xec80, [2]uint8{3, 15}}, {0x008c, 0x7310, [2]uint8{3, 8}},
	{0x36c8, 0xc800, [2]uint8{3, 15}}, {0x08ce, 0x3100, [2]uint8{3, 8}}, {0x3330, 0xccc0, [2]uint8{8, 15}}, {0xf000, 0x0ccc, [2]uint8{15, 3}},
	{0x00ee, 0xee00, [2]uint8{3, 15}}, {0x8888, 0x7700, [2]uint8{3, 8}}, {0x22c0, 0xcc00, [2]uint8{6, 15}}, {0x4430, 0x3300, [2]uint8{10, 8}},
	{0x0c22, 0x00cc, [2]uint8{5, 3}}, {0x0344, 0xfc88, [2]uint8{8, 15}}, {0x6996, 0x0660, [2]uint8{8, 6}}, {0x9960, 0x6600, [2]uint8{6, 10}},
	{0x0330, 0xc88c, [2]uint8{8, 15}}, {0x0066, 0xf900, [2]uint8{5, 15}}, {0xc22c, 0x0cc0, [2]uint8{15, 10}}, {0x8c00, 0x7310, [2]uint8{15, 8}},
	{0x1300, 0xec80, [2]uint8{8, 15}}, {0xc400, 0x08ce, [2]uint8{15, 3}}, {0x004c, 0xec80, [2]uint8{3, 15}}, {0x2222, 0x4444, [2]uint8{5, 10}},
	{0x00f0, 0x0f00, [2]uint8{6, 10}}, {0x2492, 0x4924, [2]uint8{10, 8}}, {0x2942, 0x4294, [2]uint8{8, 9}}, {0xc30c, 0x0c30, [2]uint8{15, 10}},
	{0xc03c, 0x03c0, [2]uint8{15, 6}}, {0x00aa, 0xff00, [2]uint8{3, 15}}, {0xaa00, 0x5500, [2]uint8{15, 8}}, {0x3030, 0xcccc, [2]uint8{5, 15}},
	{0xc0c0, 0x0c0c, [2]uint8{15, 3}}, {0x9090, 0x6666, [2]uint8{15, 6}}, {0xa00a, 0x0ff0, [2]uint8{15, 6}}, {0xaaa0, 0x5550, [2]uint8{15, 8}},
	{0x0aaa, 0xf000, [2]uint8{3, 15}}, {0xe0e0, 0x0e0e, [2]uint8{15, 3}}, {0x7070, 0x8888, [2]uint8{5, 15}}, {0x6660, 0x9990, [2]uint8{5, 15}},
	{0x0ee0, 0xe00e, [2]uint8{5, 15}}, {0x0770, 0x8888, [2]uint8{8, 15}}, {0x0666, 0xf000, [2]uint8{5, 15}}, {0x6600, 0x9900, [2]uint8{10, 15}},
	{0x0066, 0xff00, [2]uint8{5, 15}}, {0x0cc0, 0xc00c, [2]uint8{10, 15}}, {0x0330, 0xcccc, [2]uint8{8, 15}}, {0x6000, 0x9000, [2]uint8{13, 15}},
	{0x8080, 0x0808, [2]uint8{15, 3}}, {0x1010, 0xeeee, [2]uint8{12, 15}}, {0x000a, 0xfff0, [2]uint8{3, 15}}, {0x08ce, 0x7310, [2]uint8{3, 8}},
}

// weights holds, by the width of an index, how far each index lies towards the
// second endpoint, in 64ths.
var weights = [5][16]uint8{
	2: {0, 21, 43, 64},
	3: {0, 9, 18, 27, 37, 46, 55, 64},
	4: {0, 4, 9, 13, 17, 21, 26, 30, 34, 38, 43, 47, 51, 55, 60, 64},
}

// padAnchor restores the top bit, always zero, that an anchor's index is stored without.
func padAnchor(indices uint64, texel, width uint8) uint64 {
	return indices + indices&(^uint64(0)<<((texel*width+width-1)&63))
}
