#include "textflag.h"

// START takes the table from AX, and clears the count of codes done in DX and the sums in Z2 and Z3.
#define START \
	VMOVDQU64    (AX), Z4    \
	VMOVDQU64    64(AX), Z5  \
	VMOVDQU64    128(AX), Z6 \
	VMOVDQU64    192(AX), Z7 \
	MOVQ         $16, AX     \
	VPBROADCASTQ AX, Z8      \
	VPXORQ       Z2, Z2, Z2  \
	VPXORQ       Z3, Z3, Z3  \
	XORQ         DX, DX

// LOOK_UP puts the entries of the next eight codes in Z0. It looks in both halves of the table, and then chooses.
#define LOOK_UP \
	VPMOVZXBQ (SI)(DX*1), Z0 \
	VPTESTMQ  Z8, Z0, K1     \
	KNOTB     K1, K2         \
	VPERMI2Q  Z5, Z4, K2, Z0 \
	VPERMI2Q  Z7, Z6, K1, Z0

// func weightedSumAVX512(codes *uint8, n int, table *[wideTable]uint64, weights *uint64, sums *[wideLanes]uint64)
TEXT ·weightedSumAVX512(SB), NOSPLIT, $0-40
	MOVQ codes+0(FP), SI
	MOVQ n+8(FP), CX
	MOVQ table+16(FP), AX
	MOVQ weights+24(FP), BX
	START

vector:
	LOOK_UP
	VPMULLQ (BX)(DX*8), Z0, Z0
	VPADDQ  Z0, Z2, Z2
	ADDQ    $8, DX
	CMPQ    DX, CX
	JB      vector

	MOVQ      sums+32(FP), DI
	VMOVDQU64 Z2, (DI)
	VZEROUPPER
	RET

// func runningTotalsAVX512(codes *uint8, n int, table *[wideTable]uint64, totals, totalsOfTotals *[wideLanes]uint64)
TEXT ·runningTotalsAVX512(SB), NOSPLIT, $0-40
	MOVQ codes+0(FP), SI
	MOVQ n+8(FP), CX
	MOVQ table+16(FP), AX
	START

vector:
	LOOK_UP
	VPADDQ Z0, Z2, Z2
	VPADDQ Z2, Z3, Z3
	ADDQ   $8, DX
	CMPQ   DX, CX
	JB     vector

	MOVQ      totals+24(FP), DI
	VMOVDQU64 Z2, (DI)
	MOVQ      totalsOfTotals+32(FP), DI
	VMOVDQU64 Z3, (DI)
	VZEROUPPER
	RET
