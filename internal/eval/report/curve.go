package report

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"exemplar/internal/eval"
)

// Point is one arm's pass rate under one limit.
type Point struct {
	Set   string     `json:"set"`
	Arm   string     `json:"arm"`
	Limit eval.Limit `json:"limit"`
	// Tokens is the mean length of the examples that were shown.
	Tokens float64       `json:"tokens"`
	Pass   eval.Interval `json:"pass"`
	// Versus holds the paired difference from each other arm under the same limit.
	Versus map[string]eval.Interval `json:"versus"`
}

// Curve returns pass rate against tokens, which is empty unless pass was measured.
func Curve(sets ...eval.Set) []Point {
	var points []Point
	for _, s := range sets {
		hasNone := false
		for _, c := range s.Cells {
			score, measured := c.Scores[eval.Pass]
			if !measured || c.Arm == eval.None && hasNone {
				continue
			}
			point := Point{Set: s.Name, Arm: c.Arm, Limit: c.Limit, Tokens: score.Tokens, Pass: score.Interval, Versus: score.Versus}
			if c.Arm == eval.None {
				point.Limit, point.Versus, hasNone = eval.Limit{}, nil, true
			}
			points = append(points, point)
		}
	}
	return points
}

// rootScale spreads small budgets out, and unlike a logarithm has a place for zero.
type rootScale struct{}

// Normalize implements plot.Normalizer.
func (rootScale) Normalize(_, most, x float64) float64 { return math.Sqrt(max(x, 0) / most) }

// curvePlot draws a line for each arm, which starts at the point for no examples.
func curvePlot(points []Point, width vg.Length) *plot.Plot {
	p := newPlot("example tokens, mean", "programs that pass, %")
	addGrid(p)
	var arms []string
	lines := map[string]plotter.XYs{}
	for _, point := range points {
		if lines[point.Arm] == nil && point.Arm != eval.None {
			arms = append(arms, point.Arm)
		}
		lines[point.Arm] = append(lines[point.Arm], plotter.XY{X: point.Tokens, Y: point.Pass.Mean})
	}
	for _, arm := range arms {
		xys := slices.Concat(lines[eval.None], lines[arm])
		slices.SortStableFunc(xys, func(a, b plotter.XY) int { return int(math.Round(a.X - b.X)) })
		k := keyOf(arm)
		line := segment(k, xys...)
		p.Add(line, dots(xys, k.Colour, 2.5))
		p.Legend.Add(k.Name, line)
	}
	p.Legend.TextStyle.Font = p.X.Label.TextStyle.Font
	// Names follow their lines, so that a viewer's wider font runs into nothing.
	p.Legend.Left, p.Legend.XOffs, p.Legend.YOffs, p.Legend.Padding = true, width-170, 4, 3

	p.X.Min, p.X.Max, p.X.Scale = 0, max(1.05*p.X.Max, 1), rootScale{}
	p.Y.Min, p.Y.Max = 0, 100
	across := plot.ConstantTicks{{Label: "0"}}
	for at := 1.0; at <= p.X.Max; at *= 2 {
		if at >= p.X.Max/64 {
			across = append(across, plot.Tick{Value: at, Label: fmt.Sprint(at)})
		}
	}
	var up plot.ConstantTicks
	for at := 0.0; at <= 100; at += 20 {
		up = append(up, plot.Tick{Value: at, Label: fmt.Sprint(at)})
	}
	p.X.Tick.Marker, p.Y.Tick.Marker = across, up
	return p
}

// Chart draws the first data set of a Curve as an SVG file that stands alone.
func Chart(w io.Writer, points []Point) error {
	if len(points) == 0 {
		return errors.New("there is no pass rate to chart")
	}
	name := points[0].Set
	points = slices.DeleteFunc(slices.Clone(points), func(p Point) bool { return p.Set != name })
	const width, height = 480, 280
	canvas := vgsvg.New(width, height)
	whole := draw.New(canvas)
	// A page that shows the file may be dark.
	whole.SetColor(colour(0xffffff))
	whole.Fill(whole.Path())
	curvePlot(points, width).Draw(draw.Crop(whole, 8, -12, 6, -10))
	var file strings.Builder
	_, _ = canvas.WriteTo(&file) // a Builder never fails
	_, err := io.WriteString(w, strings.ReplaceAll(file.String(), "Liberation Sans", "Liberation Sans, Arial, sans-serif"))
	return err
}
