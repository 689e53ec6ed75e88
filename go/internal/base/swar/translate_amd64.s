#include "go_asm.h"
#include "textflag.h"

// func translateAVX2(out, values *byte, n int, blocks *tableBlock, blockCount int)
TEXT ·translateAVX2(SB), NOSPLIT, $0-40
	MOVQ         out+0(FP), DI
	MOVQ         values+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVQ         $0x70, AX
	VMOVQ        AX, X8
	VPBROADCASTB X8, Y8 // adding it sets the top bit of all from 16 on, which a shuffle then answers with zero

twoVectors:
	VMOVDQU (SI), Y0
	VMOVDQU 32(SI), Y1
	VPXOR   Y2, Y2, Y2
	VPXOR   Y3, Y3, Y3
	MOVQ    blocks+24(FP), AX
	MOVQ    blockCount+32(FP), BX

block:
	VBROADCASTI128 tableBlock_entries(AX), Y6
	VPBROADCASTB   tableBlock_first(AX), Y7
	VPSUBB         Y7, Y0, Y4
	VPSUBB         Y7, Y1, Y5
	VPADDUSB       Y8, Y4, Y4
	VPADDUSB       Y8, Y5, Y5
	VPSHUFB        Y4, Y6, Y4
	VPSHUFB        Y5, Y6, Y5
	VPOR           Y4, Y2, Y2
	VPOR           Y5, Y3, Y3
	ADDQ           $tableBlock__size, AX
	DECQ           BX
	JNZ            block

	VMOVDQU Y2, (DI)
	VMOVDQU Y3, 32(DI)
	ADDQ    $64, SI
	ADDQ    $64, DI
	SUBQ    $64, CX
	JNZ     twoVectors
	VZEROUPPER
	RET

// func equalBitsAVX2(bitmap, values *byte, n int, x uint8)
TEXT ·equalBitsAVX2(SB), NOSPLIT, $0-25
	MOVQ         bitmap+0(FP), DI
	MOVQ         values+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVBLZX      x+24(FP), AX
	VMOVQ        AX, X1
	VPBROADCASTB X1, Y1

vector:
	VPCMPEQB  (SI), Y1, Y0
	VPMOVMSKB Y0, AX
	MOVL      AX, (DI)
	ADDQ      $32, SI
	ADDQ      $4, DI
	SUBQ      $32, CX
	JNZ       vector
	VZEROUPPER
	RET

// func largestAVX2(values *byte, n int) uint8
TEXT ·largestAVX2(SB), NOSPLIT, $0-17
	MOVQ  values+0(FP), SI
	MOVQ  n+8(FP), CX
	VPXOR Y0, Y0, Y0

vector:
	VPMAXUB (SI), Y0, Y0
	ADDQ    $32, SI
	SUBQ    $32, CX
	JNZ     vector

	// Halve the vector until one byte is left.
	VEXTRACTI128 $1, Y0, X1
	VPMAXUB      X1, X0, X0
	VPSRLDQ      $8, X0, X1
	VPMAXUB      X1, X0, X0
	VPSRLDQ      $4, X0, X1
	VPMAXUB      X1, X0, X0
	VPSRLDQ      $2, X0, X1
	VPMAXUB      X1, X0, X0
	VPSRLDQ      $1, X0, X1
	VPMAXUB      X1, X0, X0
	VMOVQ        X0, AX
	MOVB         AX, ret+16(FP)
	VZEROUPPER
	RET
