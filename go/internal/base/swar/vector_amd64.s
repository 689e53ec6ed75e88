#include "go_asm.h"
#include "textflag.h"

// func unpackAVX2(out, data *byte, blocks int, plan *unpackPlan)
TEXT ·unpackAVX2(SB), NOSPLIT, $0-32
	MOVQ    out+0(FP), DI
	MOVQ    data+8(FP), SI
	MOVQ    blocks+16(FP), CX
	MOVQ    plan+24(FP), AX
	VMOVDQU unpackPlan_gather(AX), Y4
	VMOVDQU unpackPlan_gather+32(AX), Y5
	VMOVDQU unpackPlan_raise(AX), Y6
	VMOVDQU unpackPlan_raise+32(AX), Y7
	VMOVDQU unpackPlan_lower(AX), X8
	MOVQ    unpackPlan_secondHalf(AX), R8
	MOVQ    unpackPlan_stride(AX), R9

block:
	VMOVDQU     (SI), X0
	VINSERTI128 $1, (SI)(R8*1), Y0, Y0
	VPSHUFB     Y4, Y0, Y1             // the first eight values of each half
	VPSHUFB     Y5, Y0, Y2             // and the next eight
	VPMULLW     Y6, Y1, Y1
	VPMULLW     Y7, Y2, Y2
	VPSRLW      X8, Y1, Y1
	VPSRLW      X8, Y2, Y2
	VPACKUSWB   Y2, Y1, Y1
	VMOVDQU     Y1, (DI)
	ADDQ        R9, SI
	ADDQ        $32, DI
	DECQ        CX
	JNZ         block
	VZEROUPPER
	RET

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
