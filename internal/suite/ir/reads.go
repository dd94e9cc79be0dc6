package ir

// MarkIfReadsOnly flags a function as ReadsOnly if its body shows that it is: it calls
// nothing, makes nothing but errors, and assigns only variables that it declares.
func MarkIfReadsOnly(function *Node) {
	own := map[string]bool{}
	var reads func(n *Node) bool
	reads = func(n *Node) bool {
		switch {
		case n.Is(Control) && len(n.Body) > 0 && n.Body[len(n.Body)-1].Is(Break) && n.Body[0].Has(Constructs):
			return true // it throws
		case n.Is(Call) && n.Root().Name != "Math", n.Is(Func), n.Is(Loop):
			return false
		case n.Has(Declares):
			own[n.Kid(0).LastName()] = true
		case n.Is(Assign) && (!n.Kid(0).Is(Name) || !own[n.Kid(0).Name]):
			return false
		}
		return all(n.Kids, reads) && all(n.Body, reads)
	}
	if len(function.Kids)+len(function.Body) > 0 && all(function.Kids, reads) && all(function.Body, reads) {
		function.Flags |= ReadsOnly
	}
}

func all(nodes []*Node, holds func(*Node) bool) bool {
	for _, n := range nodes {
		if !holds(n) {
			return false
		}
	}
	return true
}
