package kernel

import "golang.org/x/sys/cpu"

// unsignedZero is the zero of VNNI's inputs.
const unsignedZero = 128

func native() []Set {
	var sets []Set
	if cpu.X86.HasAVX512F {
		set := setAVX512()
		set.FastBytes = cpu.X86.HasAVX512VNNI
		set.productBytes, set.zeroByte = productBytesAVX512, unsignedZero
		if cpu.X86.HasAVX512BF16 {
			pairs := set
			pairs.Name, pairs.productPairs, pairs.pair = "AVX512-BF16", productPairsAVX512, pairAVX512
			sets = append(sets, pairs)
		}
		sets = append(sets, set)
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		set := setAVX2()
		set.FastBytes, set.productBytes = true, productBytesAVX2
		if cpu.X86.HasAVXVNNI {
			vnni := set
			vnni.Name, vnni.productBytes, vnni.zeroByte = "AVX-VNNI", productBytesVNNIAVX2, unsignedZero
			sets = append(sets, vnni)
		}
		sets = append(sets, set)
	}
	return sets
}
