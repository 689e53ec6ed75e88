#include "textflag.h"

// func compressAVX2(out, values, bitmap *byte, words int, gatherings *[256][8]uint8) (kept int)
TEXT ·compressAVX2(SB), NOSPLIT, $0-48
	MOVQ out+0(FP), DI
	MOVQ values+8(FP), SI
	MOVQ bitmap+16(FP), BX
	MOVQ words+24(FP), CX
	MOVQ gatherings+32(FP), R8
	XORQ DX, DX                // words done
	XORQ R9, R9                // values kept

word:
	MOVBLZX (BX)(DX*1), AX
	VMOVQ   (SI)(DX*8), X0
	VMOVQ   (R8)(AX*8), X1
	VPSHUFB X1, X0, X0
	VMOVQ   X0, (DI)(R9*1)
	POPCNTL AX, AX
	ADDQ    AX, R9
	INCQ    DX
	CMPQ    DX, CX
	JB      word
	MOVQ    R9, kept+40(FP)
	RET

// func expandAVX2(out, dense, bitmap *byte, words int, scatterings *[256][8]uint8) (used int)
TEXT ·expandAVX2(SB), NOSPLIT, $0-48
	MOVQ out+0(FP), DI
	MOVQ dense+8(FP), SI
	MOVQ bitmap+16(FP), BX
	MOVQ words+24(FP), CX
	MOVQ scatterings+32(FP), R8
	XORQ DX, DX                 // words done
	XORQ R9, R9                 // values used

word:
	MOVBLZX   (BX)(DX*1), AX
	VMOVQ     (SI)(R9*1), X0
	VMOVQ     (R8)(AX*8), X1
	VMOVQ     (DI)(DX*8), X2
	VPSHUFB   X1, X0, X0
	VPBLENDVB X1, X2, X0, X0 // keeps the old byte where the scattering has its top bit
	VMOVQ     X0, (DI)(DX*8)
	POPCNTL   AX, AX
	ADDQ      AX, R9
	INCQ      DX
	CMPQ      DX, CX
	JB        word
	MOVQ      R9, used+40(FP)
	RET
