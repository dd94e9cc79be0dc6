package remote

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"exemplar/internal/model"
	"exemplar/internal/model/hub"
	"exemplar/internal/model/tokenizer"
)

const (
	// localWait is how long readiness waits for a local tokenizer where the
	// server has one to use meanwhile.
	localWait = 2 * time.Second
	// localTimeout bounds the download of a tokenizer.
	localTimeout = 30 * time.Second
)

// localTokenizer is the served model's tokenizer, in this process.
type localTokenizer struct {
	*tokenizer.Tokenizer
	bos []model.Token
}

func (l *localTokenizer) tokenize(ctx context.Context, texts []string) ([][]model.Token, error) {
	out, err := l.EncodeAll(ctx, texts)
	for i := range out {
		out[i] = slices.Insert(out[i], 0, l.bos...)
	}
	return out, err
}

func (l *localTokenizer) spell(_ context.Context, tokens []model.Token) ([]string, error) {
	out := make([]string, len(tokens))
	for i, id := range tokens {
		if !slices.Contains(l.bos, id) {
			out[i] = l.Spell(id)
		}
	}
	return out, nil
}

// loadLocal reads the tokenizer that the options or the served name point to.
func (s *Source) loadLocal(ctx context.Context, l listing) (*localTokenizer, error) {
	name := s.opts.Tokenizer
	if name == ServerTokenizer {
		return nil, errors.New("--tokenizer is " + ServerTokenizer)
	}
	if name == "" {
		if name = cmp.Or(l.Root, l.ID); !strings.Contains(name, "/") {
			return nil, errors.New("the model's name is not that of a repo or folder")
		}
	}
	repo, err := hub.Open(name, nil)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, localTimeout)
	defer cancel()
	path, err := repo.File(ctx, "tokenizer.json")
	if err != nil {
		return nil, err
	}
	t, err := tokenizer.Load(path)
	return &localTokenizer{Tokenizer: t}, err
}

var errDisagrees = errors.New("the tokenizer is not the served model's: they cut a sample into different tokens")

// adoptLocal switches the session to a local tokenizer, now or when one has
// been downloaded, if it gives the samples the server's own ids.
func (s *Source) adoptLocal(ctx context.Context, ses *session) {
	adopt := func() error {
		local, err := s.loadLocal(ctx, ses.listing)
		if err != nil {
			return err
		}
		want, err := ses.vocabulary.server.tokenize(ctx, append(samples(), ""))
		if err != nil {
			return err
		}
		local.bos = want[len(want)-1]
		if got, _ := local.tokenize(ctx, append(samples(), "")); !sameTokens(got, want) {
			return errDisagrees
		}
		ses.vocabulary.local.Store(local)
		return nil
	}
	done := make(chan struct{})
	s.workers.Go(func() {
		defer close(done)
		if err := adopt(); err != nil && ctx.Err() == nil {
			say := s.log.Warn
			if s.opts.Tokenizer == "" || s.opts.Tokenizer == ServerTokenizer {
				say = s.log.Info
			}
			say("the model server counts the tokens", "reason", reason(err))
		}
	})
	select {
	case <-done:
	case <-time.After(localWait):
	}
}

// connectByEcho sets up a server that has no /tokenize. It takes a local
// tokenizer if the server scores its ids as it does the text, and else sends text.
func (s *Source) connectByEcho(ctx context.Context, ses *session, echo *echoScorer) error {
	sample := samples()[1] + samples()[2] + samples()[4]
	want, err := echo.echo(ctx, []any{sample})
	if err != nil {
		return err
	}
	local, why := s.loadLocal(ctx, ses.listing)
	if why == nil {
		got, err := echo.echo(ctx, []any{local.Encode(sample)})
		if err != nil && !unsupported(err) {
			return err
		}
		// The pieces, and not the logprobs, which a busy server varies.
		if why = errDisagrees; err == nil && len(want[0].Tokens) > 0 && slices.Equal(got[0].Tokens, want[0].Tokens) {
			ses.vocabulary = newVocabulary(nil)
			ses.vocabulary.local.Store(local)
			return nil
		}
	}
	s.log.Warn("the model server has no /tokenize, so the model itself counts the tokens, which is slow; set --tokenizer", "reason", why.Error())
	text := &textTokenizer{echoScorer: echo, context: ses.context(), ids: map[string]model.Token{}}
	ses.scorer, ses.vocabulary = text, newVocabulary(text)
	return nil
}
