package report

import (
	"fmt"
	"math"
	"strings"

	"exemplar/internal/eval"
)

// fewProblems is the number under which an interval is too rough to name a winner.
const fewProblems = 10

// style says how a measure is written.
type style struct {
	name, heading, axis string
	digits              int
	// better is the sign of an improvement.
	better int
	// missing says how to get the measure.
	missing string
}

func styleOf(m eval.Measure) style {
	switch m {
	case eval.Drafts:
		return style{"Drafts ruled out", "Drafts ruled out, %", "ruled out, %", 1, 1, "it takes the measure drafts, and suites with drafts or a repository"}
	case eval.NearMiss:
		return style{"Near misses ruled out", "Near misses ruled out, %", "ruled out, %", 1, 1, "it takes the measure near-miss, and a solution that has near misses"}
	case eval.Target:
		return style{"Target log perplexity", "Target log perplexity", "change from no examples", 3, -1, "it takes the measure target"}
	default:
		return style{"Pass@1", "Pass@1, %", "pass@1, %", 1, 1, "it takes --generator-url or --programs, and the measure pass"}
	}
}

func notMeasured(why string) []string { return []string{"Not measured: " + why + "."} }

// number never writes a negative zero.
func number(v float64, digits int) string {
	scale := math.Pow10(digits)
	return fmt.Sprintf("%.*f", digits, math.Round(v*scale)/scale+0)
}

func signed(v float64, digits int) string {
	if text := number(v, digits); v < 0 || text == number(0, digits) {
		return text
	}
	return "+" + number(v, digits)
}

// value writes a mean with its interval.
func value(i eval.Interval, digits int) string {
	switch i.N {
	case 0:
		return "–"
	case 1:
		return number(i.Mean, digits)
	}
	return fmt.Sprintf("%s [%s, %s]", number(i.Mean, digits), number(i.Low, digits), number(i.High, digits))
}

// change is value for a difference, which shows its sign.
func change(i eval.Interval, digits int) string {
	return strings.Replace(value(i, digits), number(i.Mean, digits), signed(i.Mean, digits), 1)
}

// bySign picks the words for an interval above, below or across zero.
func bySign(i eval.Interval, above, below, across string) string {
	if i.N < fewProblems {
		return across
	}
	return [...]string{below, across, above}[i.Sign()+1]
}

// compare says which arms did better and worse than each baseline.
func (s set) compare(m eval.Measure, baselines ...string) string {
	limit := s.opts.Headline(m)
	cells := s.cells(limit)
	n := cells[0].Scores[m].N
	text := fmt.Sprintf("%s at %s, on %s", styleOf(m).name, limit, problems(n))
	if groups := cells[0].Scores[m].Groups; groups > 0 {
		text += fmt.Sprintf(" of %d packages", groups)
	}
	text += "."
	if n < fewProblems {
		return text + " That is too few to compare."
	}
	for _, baseline := range baselines {
		arms := map[int][]string{}
		for _, c := range cells {
			// That no examples rule out no near miss goes without saying.
			if difference, has := c.Scores[m].Versus[baseline]; has && (c.Arm != eval.None || !m.RulesOut()) {
				verdict := difference.Sign() * styleOf(m).better
				arms[verdict] = append(arms[verdict], label(c.Arm))
			}
		}
		than := label(baseline)
		if len(arms[1]) > 0 {
			text += fmt.Sprintf(" Better than %s: %s.", than, list(arms[1]))
		}
		if len(arms[-1]) > 0 {
			text += fmt.Sprintf(" Worse than %s: %s.", than, list(arms[-1]))
		}
		if len(arms[1])+len(arms[-1]) == 0 {
			text += " Nothing differs from " + than + " beyond noise."
		} else if len(arms[0]) > 0 {
			text += " The rest are within noise of it."
		}
	}
	return text
}

func label(arm string) string {
	if arm == eval.None {
		return "no examples"
	}
	return arm
}

func problems(n int) string {
	if n == 1 {
		return "1 problem"
	}
	return fmt.Sprintf("%d problems", n)
}

func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}
