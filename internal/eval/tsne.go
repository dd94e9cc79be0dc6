package eval

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/r2"
	"gonum.org/v1/gonum/stat"

	"exemplar/internal/train"
)

// Maps lays out the hidden states of a Study's Points by t-SNE.
type Maps struct {
	// Raw is coloured by Change. Centred has each problem's mean state taken
	// away, and is coloured by Target.
	Raw     Map `json:"raw"`
	Centred Map `json:"centred"`
}

// Map has a place for each point.
type Map struct {
	Places []r2.Vec `json:"places"`
	// Agreement is the rank correlation of a point's colour with the mean of
	// its five nearest neighbours': near 1 where the map separates by colour.
	Agreement float64 `json:"agreement"`
	// OwnProblem is the share of those neighbours that are from the same problem.
	OwnProblem float64 `json:"own_problem"`
}

const neighbours = 5

// draw takes the points' states by problem. It returns nil for too few to map.
func draw(pools [][][]float32, points []Point, seed uint64) *Maps {
	if len(points) <= 2*neighbours {
		return nil
	}
	var raw, centred [][]float64
	var problems []int
	for problem, pool := range pools {
		centre := make([]float64, len(pool[0]))
		for _, state := range pool {
			wide := make([]float64, len(state))
			for i, v := range state {
				wide[i] = float64(v)
			}
			raw, problems = append(raw, wide), append(problems, problem)
			floats.AddScaled(centre, 1/float64(len(pool)), wide)
		}
		for _, state := range raw[len(centred):] {
			centred = append(centred, floats.SubTo(make([]float64, len(state)), state, centre))
		}
	}
	var changes, targets []float64
	for _, p := range points {
		changes, targets = append(changes, p.Change), append(targets, p.Target)
	}
	return &Maps{Raw: coloured(tsne(raw, seed), changes, problems), Centred: coloured(tsne(centred, seed), targets, problems)}
}

func coloured(places []r2.Vec, colours []float64, problems []int) Map {
	m := Map{Places: places}
	order, nearby := make([]int, len(places)), make([]float64, len(places))
	for i := range order {
		order[i] = i
	}
	for i, here := range places {
		slices.SortFunc(order, func(a, b int) int {
			return cmp.Compare(r2.Norm2(r2.Sub(places[a], here)), r2.Norm2(r2.Sub(places[b], here)))
		})
		for _, j := range order[1 : 1+neighbours] {
			nearby[i] += colours[j]
			if problems[j] == problems[i] {
				m.OwnProblem += 1 / float64(neighbours*len(places))
			}
		}
	}
	if agreement := train.Spearman(colours, nearby); !math.IsNaN(agreement) {
		m.Agreement = agreement
	}
	return m
}

// tsne is the exact method of van der Maaten and Hinton (2008).
func tsne(states [][]float64, seed uint64) []r2.Vec {
	const steps, earlySteps, exaggeration, momentum = 500, 100, 4.0, 0.8
	n := len(states)
	affinity := affinities(states, min(30, float64(n)/4))
	rng := rand.New(rand.NewPCG(seed, 0))
	places, speeds := make([]r2.Vec, n), make([]r2.Vec, n)
	for i := range places {
		places[i] = r2.Vec{X: rng.NormFloat64() / 100, Y: rng.NormFloat64() / 100}
	}
	for step := range steps {
		pull, push := make([]r2.Vec, n), make([]r2.Vec, n)
		var total float64
		for i := range n {
			for j := range i {
				gap := r2.Sub(places[j], places[i])
				near := 1 / (1 + r2.Norm2(gap))
				total += 2 * near
				in, out := r2.Scale((affinity[i][j]+affinity[j][i])/float64(2*n)*near, gap), r2.Scale(near*near, gap)
				pull[i], pull[j] = r2.Add(pull[i], in), r2.Sub(pull[j], in)
				push[i], push[j] = r2.Sub(push[i], out), r2.Add(push[j], out)
			}
		}
		for i := range places {
			if step < earlySteps {
				pull[i] = r2.Scale(exaggeration, pull[i])
			}
			force := r2.Add(pull[i], r2.Scale(1/total, push[i]))
			speeds[i] = r2.Add(r2.Scale(momentum, speeds[i]), r2.Scale(float64(n)/exaggeration, force))
			places[i] = r2.Add(places[i], speeds[i])
		}
	}
	return places
}

// affinities gives each state a distribution over the others, of that perplexity.
func affinities(states [][]float64, perplexity float64) [][]float64 {
	rows := make([][]float64, len(states))
	for i := range states {
		distances := make([]float64, len(states))
		for j := range states {
			distances[j] = math.Pow(floats.Distance(states[i], states[j], 2), 2)
		}
		distances[i] = math.Inf(1)
		floats.AddConst(-floats.Min(distances), distances)
		rows[i] = make([]float64, len(states))
		// Bisects the logarithm of the Gaussian's precision.
		for low, high := -40.0, 40.0; high-low > 1e-3; {
			middle := (low + high) / 2
			precision := math.Exp(middle)
			for j, d := range distances {
				rows[i][j] = math.Exp(-precision * d)
			}
			floats.Scale(1/floats.Sum(rows[i]), rows[i])
			if stat.Entropy(rows[i]) > math.Log(perplexity) {
				low = middle
			} else {
				high = middle
			}
		}
	}
	return rows
}
