package kernel

import "golang.org/x/sys/cpu"

func native() []Set {
	set := setNEON()
	set.FastBytes, set.productBytes = cpu.ARM64.HasASIMDDP, productBytesNEON
	return []Set{set}
}
