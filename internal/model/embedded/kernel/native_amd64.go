package kernel

import "golang.org/x/sys/cpu"

func native() []Set {
	var sets []Set
	if cpu.X86.HasAVX512F {
		set := setAVX512()
		if cpu.X86.HasAVX512BF16 {
			pairs := set
			pairs.Name, pairs.productPairs, pairs.pair = "AVX512-BF16", productPairsAVX512, pairAVX512
			sets = append(sets, pairs)
		}
		sets = append(sets, set)
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		sets = append(sets, setAVX2())
	}
	return sets
}
