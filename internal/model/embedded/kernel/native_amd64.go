package kernel

import "golang.org/x/sys/cpu"

// unsignedZero is the zero of the inputs of x86's 8-bit products.
const unsignedZero = 128

func native() []Set {
	var sets []Set
	if cpu.X86.HasAVX512F {
		set := setAVX512()
		set.FastBytes, set.zeroByte = cpu.X86.HasAVX512VNNI, unsignedZero
		if set.FastBytes {
			set.productBytes, set.productWords, set.join = productBytesVNNIAVX512, productWordsVNNIAVX512, joinAVX512
		}
		if cpu.X86.HasAVX512BF16 {
			pairs := set
			pairs.Name, pairs.productPairs, pairs.pair = "AVX512-BF16", productPairsAVX512, pairAVX512
			sets = append(sets, pairs)
		}
		sets = append(sets, set)
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		set := setAVX2()
		set.FastBytes, set.zeroByte, set.join = true, unsignedZero, joinAVX2
		if cpu.X86.HasAVXVNNI {
			vnni := set
			vnni.Name, vnni.productBytes, vnni.productWords = "AVX-VNNI", productBytesVNNIAVX2, productWordsVNNIAVX2
			sets = append(sets, vnni)
		}
		set.productBytes, set.productWords = productGroupsAVX2, productWordsAVX2
		set.narrowGroups, set.largestGroup = narrowGroupsAVX2, largestGroupAVX2
		set.weightWords = weightWordsAVX2
		sets = append(sets, set)
	}
	return sets
}
