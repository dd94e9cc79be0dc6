package lang

// constructor says what value a well-known call makes of its arguments.
type constructor struct {
	role role
	// kind is that of a collection.
	kind Kind
}

type role uint8

const (
	// collects makes a collection of its arguments, as List.of(1, 2) does.
	collects role = iota + 1
	// copies makes one of another collection's items, as set([1, 2]) does.
	copies
	// converts gives the value itself, as int64(1) and "a".to_string() do.
	converts
	// wraps holds it, as Some(1) does.
	wraps
	// approximates stands for values near it, as approx(1.5) does.
	approximates
)

// constructorsOf gives each of some callees the same role and kind.
func constructorsOf(all map[string]constructor, made constructor, callees ...string) {
	for _, callee := range callees {
		all[callee] = made
	}
}

// construct returns the value that a call makes, and the call itself where that is not known.
func (l *Language) construct(call Value) Value {
	literalArguments := call.Literal
	call.Literal = false
	if call.Receiver != nil && call.Receiver.Kind != Name {
		if len(call.Items) == 0 && call.Receiver.Kind > Call && l.constructors["."+call.Text].role == converts {
			return *call.Receiver
		}
		return call
	}
	made := l.constructors[call.Callee()]
	switch {
	case made.role == collects && (made.kind != Map || len(call.Items)%2 == 0):
		spreads := len(call.Items) == 1 && call.Items[0].IsCollection() // an array may stand for its items
		return Value{Kind: made.kind, Items: call.Items, Literal: literalArguments && !spreads}
	case made.role == copies && len(call.Items) == 0:
		return Value{Kind: made.kind, Literal: true}
	case made.role == 0 || len(call.Items) == 0 || call.Items[0].Kind <= Call || call.Items[0].Keyword != "":
		return call
	}
	v := call.Items[0]
	switch {
	case made.role == approximates:
		v.Wrapper, v.Literal = call.Text, false
	case len(call.Items) > 1:
		return call
	case made.role == wraps:
		v.Wrapper = call.Callee() + v.Wrapper
	case made.role == copies && v.IsCollection() && (v.Kind == Map) == (made.kind == Map):
		v.Literal = v.Literal && (v.Kind != Set || made.kind == Set)
		v.Kind = made.kind
	case made.role != converts:
		return call
	}
	return v
}
