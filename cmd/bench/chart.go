package main

import (
	"context"
	"fmt"
	"image/color"
	"os"

	"github.com/go-json-experiment/json"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"exemplar/internal/eval"
	"exemplar/internal/rank"
)

type chartCmd struct {
	Report string `arg:"" type:"existingfile" help:"The report.json of an evaluation with near misses at 128 tokens. Its first data set is drawn."`
	Out    string `default:"docs/quality-latency.svg"`
	Pools  int    `default:"10" help:"Latency is the mean over this many cold pools, of the evaluation's size."`
}

// points are rankers: milliseconds, and percent with its interval.
type points struct {
	plotter.XYs
	plotter.YErrors
	names []string
}

func (c *chartCmd) Run(ctx context.Context, b *bench) error {
	data, err := os.ReadFile(c.Report)
	if err != nil {
		return err
	}
	var report eval.Report
	if err := json.Unmarshal(data, &report); err != nil || len(report.Sets) == 0 {
		return fmt.Errorf("%s is not an evaluation's report: %w", c.Report, err)
	}
	var ps points
	for _, cell := range report.Sets[0].Cells {
		if cell.Limit.Tokens != 128 || cell.Arm == eval.None || cell.Arm == eval.Human {
			continue
		}
		took, err := b.mean(ctx, b.rank, cell.Arm, c.Pools, report.Options.PoolSize, false)
		if err != nil {
			return err
		}
		score := cell.Scores[eval.NearMiss]
		fmt.Printf("%-9s %-8s %.1f%%\n", cell.Arm, show(took), score.Mean)
		ps.XYs = append(ps.XYs, plotter.XY{X: 1000 * took.Seconds(), Y: score.Mean})
		ps.YErrors = append(ps.YErrors, struct{ Low, High float64 }{score.SE, score.SE})
		ps.names = append(ps.names, cell.Arm)
	}
	return ps.draw(c.Out, fmt.Sprintf("Time for a new pool of %d cases, through HTTP", report.Options.PoolSize))
}

func (ps points) draw(path, xLabel string) error {
	plot.DefaultFont = font.Font{Typeface: "Liberation", Variant: "Sans"}
	plotter.DefaultFont = plot.DefaultFont
	p := plot.New()
	p.X.Label.Text, p.Y.Label.Text = xLabel, "Wrong programs ruled out (%)"
	p.X.Scale = plot.LogScale{}
	p.X.Tick.Marker = plot.ConstantTicks{{Value: 1, Label: "1 ms"}, {Value: 10, Label: "10 ms"}, {Value: 100, Label: "100 ms"}, {Value: 1000, Label: "1 s"}}

	bars, err := plotter.NewYErrorBars(ps)
	if err != nil {
		return err
	}
	dots, err := plotter.NewScatter(ps)
	if err != nil {
		return err
	}
	labels, err := plotter.NewLabels(plotter.XYLabels{XYs: ps.XYs, Labels: ps.names})
	if err != nil {
		return err
	}
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color, bars.Color = color.Gray{Y: 230}, color.Gray{Y: 230}, color.Gray{Y: 150}
	labels.Offset = vg.Point{X: 8, Y: -3}
	dots.GlyphStyleFunc = func(i int) draw.GlyphStyle {
		style := draw.GlyphStyle{Shape: draw.CircleGlyph{}, Radius: 4, Color: color.Gray{Y: 90}}
		if ps.names[i] == rank.Hybrid || ps.names[i] == rank.Coverage {
			style.Color = color.RGBA{G: 0x72, B: 0xb2, A: 0xff}
		}
		return style
	}
	p.Add(grid, bars, dots, labels)
	p.X.Min, p.X.Max, p.Y.Min, p.Y.Max = min(p.X.Min, 1)*0.8, 2*p.X.Max, p.Y.Min-5, 100
	return p.Save(520, 250, path)
}
