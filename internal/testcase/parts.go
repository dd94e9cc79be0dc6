package testcase

import (
	"encoding/binary"
	"strings"

	"github.com/cespare/xxhash/v2"

	"exemplar/internal/lang"
)

// maxCalls bounds the calls that are taken apart in one case.
const maxCalls = 8

// takeApart gives a case its values and its keys.
func (r *Reader) takeApart(c *Case, sides [2]lang.Code, key []byte) {
	key = appendSetupKey(key, c.Setup)
	if c.Input == "" {
		code := sides[0].Part(c.Text)
		c.Calls = r.calls(code)
		c.Shows = shows(c, code)
		if strings.HasPrefix(c.Text, ">>>") { // a reply is not source
			c.Key = string(key) + c.Text
		} else {
			c.Key = string(code.AppendKey(key))
		}
		return
	}
	input := sides[0].Part(c.Input)
	c.Calls = r.calls(input)
	c.Direct = len(c.Calls) > 0 && c.Calls[0].Source == c.Input
	key = input.AppendKey(key)
	inputEnd := len(key)

	if c.Raises != "" {
		c.Shows = ShowsError
		c.Key = string(r.lang.Lex(c.Raises + lang.Matching + c.Message).AppendKey(append(key, "\x00raises "...)))
		// One error may be a kind of another, so errors conflict only with results.
		if !r.lang.ErrorsAreValues {
			c.InputKey, c.ResultKey = c.Key[:inputEnd], "raises"
		}
		return
	}
	output := sides[1].Part(c.Output)
	c.Result = output.Value()
	c.Shows = shows(c, input)
	if !c.Result.Literal {
		c.Key = string(output.AppendKey(append(key, "\x00is "...)))
		return
	}
	c.Key = string(r.lang.AppendValueKey(append(key, "\x00="...), &c.Result))
	c.InputKey, c.ResultKey = c.Key[:inputEnd], c.Key[inputEnd:]
}

// calls finds the calls of the function or, where its name is not known, the call that the code is.
func (r *Reader) calls(code lang.Code) []lang.Value {
	if r.function.Name != "" {
		return code.Calls(r.function.Name, maxCalls)
	}
	if v := code.Value(); v.Kind == lang.Call {
		return []lang.Value{v}
	}
	return nil
}

// appendSetupKey keeps cases apart whose set-ups differ, since they may give one name two values.
func appendSetupKey(key []byte, setup []string) []byte {
	for _, definition := range setup {
		key = binary.LittleEndian.AppendUint64(key, xxhash.Sum64String(definition))
	}
	return key
}
