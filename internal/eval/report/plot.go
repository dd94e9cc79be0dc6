package report

import (
	"cmp"
	"fmt"
	"html/template"
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgsvg"

	"exemplar/internal/eval"
	"exemplar/internal/rank"
)

// plotWidth, in points, lets two plots stand side by side on the page.
const plotWidth = 360

// colour is 0xRRGGBB. Most are Okabe and Ito's, which the colour-blind can tell apart.
type colour uint32

const (
	helps colour = 0x0072b2
	hurts colour = 0xd55e00
	ink   colour = 0x222222
	faint colour = 0xcccccc
)

// RGBA implements color.Color.
func (c colour) RGBA() (r, g, b, a uint32) {
	return color.RGBA{R: uint8(c >> 16), G: uint8(c >> 8), B: uint8(c), A: 0xff}.RGBA()
}

func (c colour) String() string { return fmt.Sprintf("#%06x", uint32(c)) }

// key is an entry of a legend. Its Mark is "solid", "dashed", "dotted" or "dot".
type key struct {
	Name   string
	Colour colour
	Mark   string
}

func keyOf(arm string) key {
	k := key{Name: label(arm), Mark: "dashed", Colour: cmp.Or(map[string]colour{
		rank.Coverage: 0x0072b2, rank.Hybrid: 0x56b4e9, rank.Free: 0xd55e00, rank.MLP: 0xe69f00,
		rank.Shortest: 0x009e73, rank.Given: 0x8c6d31, eval.Human: 0xcc79a7, eval.None: 0x999999,
	}[eval.RankerOf(arm)], ink)}
	switch {
	case arm != eval.RankerOf(arm):
		k.Mark = "dotted"
	case slices.Contains([]string{rank.Hybrid, rank.Coverage, rank.Free, rank.MLP}, arm):
		k.Mark = "solid"
	}
	return k
}

// line is one arm's values at some counts or budgets.
type line struct {
	arm string
	x   []int
	y   []eval.Interval
}

func newPlot(x, y string) *plot.Plot {
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = x, y
	p.X.Label.Padding, p.Y.Label.Padding = 4, 6
	for _, style := range []*text.Style{&p.Title.TextStyle, &p.X.Label.TextStyle, &p.Y.Label.TextStyle, &p.X.Tick.Label, &p.Y.Tick.Label} {
		style.Font.Variant, style.Font.Size = "Sans", 10
	}
	return p
}

func addGrid(p *plot.Plot) {
	grid := plotter.NewGrid()
	grid.Vertical.Color, grid.Horizontal.Color = nil, faint
	p.Add(grid)
}

func dots(points plotter.XYs, c color.Color, radius vg.Length) *plotter.Scatter {
	return &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: c, Radius: radius, Shape: draw.CircleGlyph{}}}
}

func segment(k key, points ...plotter.XY) *plotter.Line {
	l := &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: k.Colour, Width: 1.5}}
	switch k.Mark {
	case "dashed":
		l.Dashes, l.Width = []vg.Length{4, 3}, 1
	case "dotted":
		l.Dashes = []vg.Length{1.5, 2}
	}
	return l
}

// lineChart draws the intervals too if asked, which reads well for one line only.
func lineChart(x, y string, lines []line, intervals bool) template.HTML {
	p := newPlot(x, y)
	addGrid(p)
	var ticks plot.ConstantTicks
	for _, at := range lines[0].x {
		ticks = append(ticks, plot.Tick{Value: float64(at), Label: fmt.Sprint(at)})
	}
	p.X.Tick.Marker = ticks
	// The first arms matter most, and go on top.
	for n, l := range slices.Backward(lines) {
		k := keyOf(l.arm)
		var points plotter.XYs
		for i, v := range l.y {
			at := float64(l.x[i])
			if len(l.x) == 1 {
				// Lone points stand side by side, or equal ones would hide each other.
				at += float64(2*n+1-len(lines)) / 20
				p.X.Min, p.X.Max = float64(l.x[i]-1), float64(l.x[i]+1)
			}
			points = append(points, plotter.XY{X: at, Y: v.Mean})
			if intervals {
				p.Add(segment(key{Colour: k.Colour}, plotter.XY{X: at, Y: v.Low}, plotter.XY{X: at, Y: v.High}))
			}
		}
		p.Add(segment(k, points...), dots(points, k.Colour, 2.5))
	}
	return svg(p, y+" against "+x, 240)
}

func xys(points []r2.Vec) plotter.XYs {
	out := make(plotter.XYs, len(points))
	for i, p := range points {
		out[i] = plotter.XY(p)
	}
	return out
}

func scatterChart(x, y string, points []r2.Vec) template.HTML {
	p := newPlot(x, y)
	addGrid(p)
	p.Add(dots(xys(points), color.NRGBA{G: 0x72, B: 0xb2, A: 0x80}, 2))
	return svg(p, y+" against "+x, 240)
}

// mapChart colours by rank, so that a few outliers cannot wash out the rest.
func mapChart(title string, places []r2.Vec, values []float64) template.HTML {
	p := newPlot("", "")
	p.Title.Text, p.Title.Padding = title, 10
	p.HideAxes()
	sorted := slices.Sorted(slices.Values(values))
	shades := []colour{helps, 0x7fb8d8, 0xc8c8c8, 0xeaae7f, hurts}
	scatter := dots(xys(places), ink, 2.2)
	scatter.GlyphStyleFunc = func(i int) draw.GlyphStyle {
		place, _ := slices.BinarySearch(sorted, values[i])
		style := scatter.GlyphStyle
		style.Color = shades[place*len(shades)/len(values)]
		return style
	}
	p.Add(scatter)
	return svg(p, "t-SNE of hidden states, "+title, 260)
}

func intervalChart(x string, names []string, values []eval.Interval) template.HTML {
	p := newPlot(x, "")
	p.Add(segment(keyOf(eval.None), plotter.XY{Y: -0.5}, plotter.XY{Y: float64(len(values)) - 0.5}))
	for i, v := range values {
		at := float64(i)
		p.Add(segment(key{Colour: helps}, plotter.XY{X: v.Low, Y: at}, plotter.XY{X: v.High, Y: at}), dots(plotter.XYs{{X: v.Mean, Y: at}}, helps, 3.5))
	}
	p.NominalY(names...)
	p.X.Min, p.X.Max = -1, 1
	return svg(p, x, 120)
}

// svg marks a plot as safe, which holds because none has a user's text in it.
func svg(p *plot.Plot, description string, height vg.Length) template.HTML {
	canvas := vgsvg.New(plotWidth, height)
	p.Draw(draw.Crop(draw.New(canvas), 2, -8, 2, -6))
	var out strings.Builder
	_, _ = canvas.WriteTo(&out) // a Builder never fails
	_, element, _ := strings.Cut(out.String(), "<svg ")
	return template.HTML(`<svg role="img" aria-label="` + template.HTMLEscapeString(description) + `" ` + element)
}
