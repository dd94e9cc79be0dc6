package prompt

import "strings"

// maxSignature bounds the work of reading one, in bytes. It leaves room for
// imports and helpers in front of the function.
const maxSignature = 64 << 10

// maxName bounds the name of a function or a type, which every case may repeat.
const maxName = 128

// signature is the caller's signature, taken apart. The zero value is none.
type signature struct {
	Function
	// preamble is what comes before the function, such as imports.
	preamble string
	// declaration ends with Python's colon, or before another language's brace.
	declaration string
	// indent is that of a Python def.
	indent string
}

func (l *language) readSignature(text string) (signature, error) {
	text = clean(text)
	if text == "" {
		return signature{}, nil
	}
	if len(text) > maxSignature {
		return signature{}, fail("signature", "is longer than %d bytes", maxSignature)
	}
	if strings.ContainsFunc(text, hidden) {
		return signature{}, fail("signature", "holds a control character")
	}
	read := l.readBraced
	if l.name == Python {
		read = l.readDef
	}
	sig, ok := read(text)
	if !ok {
		return signature{}, fail("signature", "is not the head of a %s function, such as %q; check it and the language", l.title, l.sample)
	}
	if len(sig.Name) > maxName {
		return signature{}, fail("signature", "has a name of more than %d bytes", maxName)
	}
	return sig, nil
}

// readDef reads the last def of text. It adds a missing def or colon.
func (l *language) readDef(text string) (signature, bool) {
	if !l.declares.MatchString(text) {
		text = "def " + text
	}
	matches := l.declares.FindAllStringSubmatchIndex(text, -1)
	if matches == nil {
		return signature{}, false
	}
	m := matches[len(matches)-1]
	sig := signature{preamble: text[:m[0]], Function: l.readFunction("", text[m[2]:m[3]], text[m[3]:])}
	def := text[m[0]:]
	sig.indent = def[:len(def)-len(strings.TrimLeft(def, " \t"))]

	rest := strings.TrimLeft(text[m[3]:], " \t")
	if strings.HasPrefix(rest, "[") {
		_, rest, _ = l.cutGroup(rest)
	}
	if !strings.HasPrefix(rest, "(") {
		return signature{}, false
	}
	_, rest, ok := l.cutGroup(rest)
	if !ok {
		return signature{}, false
	}

	s := l.scan(rest)
	var last token
	for t := s.next(); t.kind != tokenEnd; last, t = t, s.next() {
		stray := last.kind == tokenEnd && t.text != ":" && t.text != "->"
		body := last.text == ":" && last.depth == 0 || t.newline && t.depth == 0 && t.kind != tokenClose
		if stray || body || t.kind == tokenBroken || last.text == "->" && t.text == ":" {
			return signature{}, false
		}
	}
	sig.declaration = def
	if last.text != ":" {
		end := len(def) - len(rest) + last.end()
		sig.declaration = def[:end] + ":" + def[end:]
	}
	return sig, s.depth == 0 && last.text != "->"
}

// readBraced reads the function after the last blank line of text.
func (l *language) readBraced(text string) (signature, bool) {
	var sig signature
	if blank := strings.LastIndex(text, "\n\n"); blank >= 0 {
		sig.preamble, text = text[:blank+2], text[blank+2:]
	}

	// The declaration ends with its last token, so a comment cannot swallow the brace.
	s := l.scan(text)
	var before, last token
	for t := s.next(); t.kind != tokenEnd; t = s.next() {
		before, last = last, t
	}
	if last.text == "{" || last.text == ";" {
		last = before
	}
	sig.declaration = text[:last.end()]
	// Only TypeScript has a head that ends with a brace: that of an object type.
	hasBody := last.text == "}" && l.name != TypeScript && !strings.HasSuffix(sig.declaration, "interface{}")
	m := l.declares.FindStringSubmatchIndex(sig.declaration)
	if m == nil || hasBody || last.kind == tokenBroken || last.kind == tokenOpen || last.depth != 0 || last.text == ":" {
		return signature{}, false
	}
	group := 2
	for m[group] < 0 {
		group += 2
	}
	sig.Function = l.readFunction(text[:m[group]], text[m[group]:m[group+1]], sig.declaration[m[group+1]:])
	return sig, sig.Name != "function"
}
