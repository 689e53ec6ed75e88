#include "go_asm.h"
#include "textflag.h"

// ADD_PLANE adds to sum the next bytes of a plane, where Y8 has -1 and not 0. Two bytes go into each lane.
#define ADD_PLANE(planes, plane, sum) \
	VMOVDQU    (plane*const_blockRows)(planes)(DX*1), Y9 \
	VPMADDUBSW Y8, Y9, Y9                                \
	VPSUBW     Y9, sum, sum

// FOLD leaves in each half of a the sums of that half of a, b, c and d. Y12 has 1 in each lane of 16 bits.
#define FOLD(a, b, c, d) \
	VPMADDWD Y12, a, a \
	VPMADDWD Y12, b, b \
	VPMADDWD Y12, c, c \
	VPMADDWD Y12, d, d \
	VPHADDD  b, a, a   \
	VPHADDD  d, c, c   \
	VPHADDD  c, a, a

// func sumPlanesAVX2(sums *planeSums, codes *[blockRows]uint8, code uint8, weights *weightBlock, places *[2][blockRows]uint8)
TEXT ·sumPlanesAVX2(SB), NOSPLIT, $0-40
	MOVQ         codes+8(FP), SI
	MOVBLZX      code+16(FP), AX
	MOVQ         weights+24(FP), BX
	MOVQ         places+32(FP), CX
	VMOVQ        AX, X10
	VPBROADCASTB X10, Y10
	VPXOR        Y0, Y0, Y0
	VPXOR        Y1, Y1, Y1
	VPXOR        Y2, Y2, Y2
	VPXOR        Y3, Y3, Y3
	VPXOR        Y4, Y4, Y4
	VPXOR        Y5, Y5, Y5
	VPXOR        Y6, Y6, Y6
	VPXOR        Y7, Y7, Y7
	XORQ         DX, DX

vector:
	VPCMPEQB (SI)(DX*1), Y10, Y8
	ADD_PLANE(BX, 0, Y0)
	ADD_PLANE(BX, 1, Y1)
	ADD_PLANE(BX, 2, Y2)
	ADD_PLANE(BX, 3, Y3)
	ADD_PLANE(BX, 4, Y4)
	ADD_PLANE(CX, 0, Y5)
	ADD_PLANE(CX, 1, Y6)
	VPSUBB   Y8, Y7, Y7 // the rows are counted in bytes
	ADDQ     $32, DX
	CMPQ     DX, $const_blockRows
	JB       vector

	VPCMPEQB   Y8, Y8, Y8
	VPABSB     Y8, Y11
	VPABSW     Y8, Y12
	VPMADDUBSW Y11, Y7, Y7
	FOLD(Y0, Y1, Y2, Y3)
	FOLD(Y4, Y5, Y6, Y7)
	VPERM2I128 $0x20, Y4, Y0, Y1 // the lower halves
	VPERM2I128 $0x31, Y4, Y0, Y2 // the upper ones
	VPADDD     Y1, Y2, Y0
	MOVQ       sums+0(FP), DI
	VMOVDQU    Y0, (DI)
	VZEROUPPER
	RET
