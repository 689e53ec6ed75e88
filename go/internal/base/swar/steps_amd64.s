#include "textflag.h"

// REDUCE leaves in the first lane of low what the operation makes of all eight lanes of its whole register.
#define REDUCE(operation, whole, low) \
	VEXTRACTI128 $1, whole, X0  \
	operation    X0, low, low   \
	VPSRLDQ      $8, low, X0    \
	operation    X0, low, low   \
	VPSRLDQ      $4, low, X0    \
	operation    X0, low, low

// func stepsAVX2(out, values *int32, n int, extremes *[2]int32)
TEXT ·stepsAVX2(SB), NOSPLIT, $0-32
	MOVQ         out+0(FP), DI
	MOVQ         values+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVQ         extremes+24(FP), AX
	VPBROADCASTD (AX), Y1
	VPBROADCASTD 4(AX), Y2
	XORQ         DX, DX

vector:
	VMOVDQU 4(SI)(DX*4), Y0
	VPSUBD  (SI)(DX*4), Y0, Y0
	VMOVDQU Y0, (DI)(DX*4)
	VPMINSD Y0, Y1, Y1
	VPMAXSD Y0, Y2, Y2
	ADDQ    $8, DX
	CMPQ    DX, CX
	JB      vector

	REDUCE(VPMINSD, Y1, X1)
	REDUCE(VPMAXSD, Y2, X2)
	VMOVD X1, (AX)
	VMOVD X2, 4(AX)
	VZEROUPPER
	RET

// func excessAVX2(out *uint8, values *int32, n int, least int32)
TEXT ·excessAVX2(SB), NOSPLIT, $0-28
	MOVQ         out+0(FP), DI
	MOVQ         values+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVL         least+24(FP), AX
	VMOVD        AX, X2
	VPBROADCASTD X2, Y2
	XORQ         DX, DX

twoVectors:
	VMOVDQU      (SI)(DX*4), Y0
	VMOVDQU      32(SI)(DX*4), Y1
	VPSUBD       Y2, Y0, Y0
	VPSUBD       Y2, Y1, Y1
	VPACKUSDW    Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPACKUSWB    X1, X0, X0
	VPSHUFD      $0xD8, X0, X0 // packing works by halves, which left the middle quarters swapped
	VMOVDQU      X0, (DI)(DX*1)
	ADDQ         $16, DX
	CMPQ         DX, CX
	JB           twoVectors
	VZEROUPPER
	RET

// func addUpAVX2(out *int32, excess *uint8, n int, before, least int32)
TEXT ·addUpAVX2(SB), NOSPLIT, $0-32
	MOVQ         out+0(FP), DI
	MOVQ         excess+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVL         before+24(FP), AX
	VMOVD        AX, X2
	VPBROADCASTD X2, Y2
	MOVL         least+28(FP), AX
	VMOVD        AX, X3
	VPBROADCASTD X3, Y3
	VPCMPEQD     Y4, Y4, Y4 // as a permutation, it picks the last lane
	XORQ         DX, DX

vector:
	VPMOVZXBD  (SI)(DX*1), Y0
	VPADDD     Y3, Y0, Y0
	VPSLLDQ    $4, Y0, Y1        // running totals within each half
	VPADDD     Y1, Y0, Y0
	VPSLLDQ    $8, Y0, Y1
	VPADDD     Y1, Y0, Y0
	VPSHUFD    $0xFF, Y0, Y1     // the lower half's total goes on into the upper
	VPERM2I128 $0x08, Y1, Y1, Y1
	VPADDD     Y1, Y0, Y0
	VPERMD     Y0, Y4, Y1
	VPADDD     Y2, Y0, Y0
	VPADDD     Y1, Y2, Y2
	VMOVDQU    Y0, (DI)(DX*4)
	ADDQ       $8, DX
	CMPQ       DX, CX
	JB         vector
	VZEROUPPER
	RET
