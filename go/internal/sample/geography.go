package sample

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
)

// Ratios of Argentina 2022.
const (
	personsPerRadio = 690
	radiosPerFrac   = 10
	fracsPerDpto    = 12
	maxProvinces    = 24
)

var (
	placeKinds = []string{"San", "Río", "Villa", "Puerto", "Cañada", "Valle", "Cerro", "Laguna"}
	placeNames = []string{
		"Ñandú", "Jacarandá", "Ombú", "Cóndor", "Quebracho", "Guanaco", "Algarrobo",
		"Hornero", "Caldén", "Tatú", "Ceibo", "Pehuén", "Yaguareté",
	}
)

// geography is the tree of areas and the population of each radio.
type geography struct {
	children     [len(areaLevels)][]int // per level, how many of its areas each parent has
	radioPersons []int
}

func newGeography(persons int, seed uint64) *geography {
	// A small sample still has several areas at every level.
	radios := max(persons/personsPerRadio, min(persons/15, 48), 1)
	fracs := max(radios/radiosPerFrac, min(radios/2, 16), 1)
	dptos := max(fracs/fracsPerDpto, min(fracs/2, 8), 1)
	provs := min(max(dptos/4, min(dptos, 3)), maxProvinces)

	rng := rand.New(rand.NewPCG(seed, 1))
	return &geography{
		children: [...][]int{
			{provs}, share(rng, dptos, provs), share(rng, fracs, dptos), share(rng, radios, fracs),
		},
		radioPersons: share(rng, persons, radios),
	}
}

// share splits total into n unequal shares of at least one, the largest up to ten times the smallest.
func share(rng *rand.Rand, total, n int) []int {
	cumulative := make([]int64, n)
	var sum int64
	for i := range cumulative {
		sum += 100 + rng.Int64N(31)*rng.Int64N(31)
		cumulative[i] = sum
	}
	shares := make([]int, n)
	given := 0
	for i, c := range cumulative {
		upTo := int(c * int64(total-n) / sum)
		shares[i] = 1 + upTo - given
		given = upTo
	}
	return shares
}

func (g *geography) count(level int) int {
	total := 0
	for _, n := range g.children[level] {
		total += n
	}
	return total
}

func (g *geography) write(folder string) error {
	files := map[string][]byte{root.pointerFile(): nil}
	for i, level := range areaLevels {
		pointers := make([]byte, 4)
		var codes, names []byte
		code := level.variables[0]
		row := 0
		for _, siblings := range g.children[i] {
			// Official codes leave gaps for new areas, where the width has room.
			largestCode := int(math.Pow10(code.textWidth)) - 1
			step := min(level.codeStep, largestCode/siblings)
			for k := range siblings {
				codes = fmt.Appendf(codes, "%0*d", code.textWidth, (k+1)*step)
				if len(level.variables) > 1 {
					padded := fmt.Sprintf("%-*s", nameWidth, placeName(row+17*i))
					names = append(names, legacyText(padded)...)
				}
				row++
			}
			pointers = binary.LittleEndian.AppendUint32(pointers, uint32(row))
		}
		files[level.pointerFile()] = pointers
		files[level.columnFile(code)] = codes
		if names != nil {
			files[level.columnFile(level.variables[1])] = names
		}
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func placeName(i int) string {
	name := placeKinds[i%len(placeKinds)] + " " + placeNames[i%len(placeNames)]
	if round := i / (len(placeKinds) * len(placeNames)); round > 0 {
		return fmt.Sprintf("%s %d", name, round+1)
	}
	return name
}
