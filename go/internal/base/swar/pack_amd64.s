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

// func packAVX2(out, values *byte, n int, plan *packPlan)
TEXT ·packAVX2(SB), NOSPLIT, $0-32
	MOVQ           out+0(FP), DI
	MOVQ           values+8(FP), SI
	MOVQ           n+16(FP), CX
	MOVQ           plan+24(FP), AX
	VPBROADCASTD   packPlan_pairs(AX), Y4
	VPBROADCASTD   packPlan_fours(AX), Y5
	VBROADCASTI128 packPlan_gather(AX), Y6
	MOVQ           packPlan_halfSize(AX), R8

block:
	VMOVDQU      (SI), Y0
	VPMADDUBSW   Y4, Y0, Y0
	VPMADDWD     Y5, Y0, Y0
	VPSHUFB      Y6, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VMOVQ        X0, (DI)
	VMOVQ        X1, (DI)(R8*1)
	LEAQ         (DI)(R8*2), DI
	ADDQ         $32, SI
	SUBQ         $32, CX
	JNZ          block
	VZEROUPPER
	RET
