package tokenizer

import (
	_ "embed"

	"exemplar/internal/model"
)

// The vocabularies that come with the binary. vocabularies/README.md gives their
// format, sources and licences.
var (
	//go:embed vocabularies/o200k_base.bin
	o200kData string
	//go:embed vocabularies/cl100k_base.bin
	cl100kData string
	//go:embed vocabularies/smollm2.bin
	smolLM2Data string
)

// SmolLM2 builds the tokenizer of every SmolLM2 model, which takes milliseconds.
func SmolLM2() *Tokenizer { return unpack(smolLM2Data, splitSmolLM) }

func o200k() *Tokenizer  { return unpack(o200kData, splitO200k) }
func cl100k() *Tokenizer { return unpack(cl100kData, splitCL100k) }

func unpack(data string, split splitter) *Tokenizer {
	number := func() model.Token {
		n := model.Token(data[0]) | model.Token(data[1])<<8 | model.Token(data[2])<<16
		data = data[3:]
		return n
	}
	t := &Tokenizer{splits: []splitter{split}}
	t.words = make([]string, number())
	for id := range t.words {
		end := 1 + int(data[0])
		t.words[id], data = data[1:end], data[end:]
	}
	t.indexBytes()

	merges := uint32(number())
	if merges == 0 {
		t.wholeWords = true
		return t
	}
	t.merges = newMergeTable(int(merges))
	for rank := range merges {
		left, right, into := number(), number(), number()
		t.merges.set(left, right, merge{rank, into})
	}
	return t
}
