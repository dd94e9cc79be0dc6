package rank

import "cmp"

// manyCases is the fewest cases that are worth a second processor.
const manyCases = 64

// inHalves does the work on n cases, on two processors if they are many.
func inHalves(n int, work func(from, to int) error) error {
	if n < manyCases {
		return work(0, n)
	}
	return together(func() error { return work(0, n/2) }, func() error { return work(n/2, n) })
}

// together does two things at once, and returns the first one's error first. A
// panic in either is the caller's, so that it ends one request and not the process.
func together(first, second func() error) error {
	var secondErr error
	ended := make(chan any, 1)
	go func() {
		defer func() { ended <- recover() }()
		secondErr = second()
	}()
	firstErr := first()
	if cause := <-ended; cause != nil {
		panic(cause)
	}
	return cmp.Or(firstErr, secondErr)
}
