package rank

import "cmp"

// inHalves does the work on n items, on two processors if they are many. It returns
// the first half's error first. A panic in either half is the caller's, so that
// it ends one request and not the process.
func inHalves(n int, work func(from, to int) error) error {
	const many = 64
	if n < many {
		return work(0, n)
	}
	var second error
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }()
		second = work(n/2, n)
	}()
	first := work(0, n/2)
	if cause := <-ended; cause != nil {
		panic(cause)
	}
	return cmp.Or(first, second)
}
