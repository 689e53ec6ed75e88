package sample

import "math/rand/v2"

// trait is a set of facts about a record that decide which questions it is asked.
type trait uint8

const (
	occupied  trait = 1 << iota // a dwelling with households
	owner                       // a household that owns its dwelling
	schoolAge                   // three years or older
	adult                       // fourteen years or older
	woman
	working
	migrant
)

// Indexes of the record levels.
const (
	dwellings = iota
	households
	persons
)

// fact names a value that the structure of the population fixes, where others are drawn freely.
type fact int

const (
	drawn fact = iota
	occupancy
	householdCount
	tenure
	personCount
	relationship
	sex
	age
	ageGroup
	activity
	birthplace
	factCount
)

// records is one level of a block of radios.
type records struct {
	perParent []uint32
	traits    []trait
	facts     [factCount][]uint32
}

func (r *records) set(f fact, value int) { r.facts[f] = append(r.facts[f], uint32(value)) }

// population generates the structure of dwellings, households and persons, reusing its buffers.
type population struct {
	rng    *rand.Rand
	levels [3]records
}

var householdSizes = newUrn([]int{25, 23, 19, 17, 9, 4, 2, 1})

func newPopulation(seed uint64) *population {
	return &population{rng: rand.New(rand.NewPCG(seed, 2))}
}

func (p *population) generate(radioPersons []int) {
	for i := range p.levels {
		level := &p.levels[i]
		level.perParent = level.perParent[:0]
		level.traits = level.traits[:0]
		for f := range level.facts {
			level.facts[f] = level.facts[f][:0]
		}
	}
	level := &p.levels[dwellings]
	for _, left := range radioPersons {
		before := len(level.traits)
		for left > 0 {
			left -= p.addDwelling(left)
		}
		level.perParent = append(level.perParent, uint32(len(level.traits)-before))
	}
}

// addDwelling houses up to left persons and returns how many.
func (p *population) addDwelling(left int) int {
	wanted := 1
	switch roll := p.rng.IntN(1000); {
	case roll < 117:
		wanted = 0
	case roll < 130:
		wanted = 2
	}
	var housed, count int
	for ; count < wanted && housed < left; count++ {
		size := min(1+int(householdSizes[p.rng.IntN(urnSize)]), left-housed)
		p.addHousehold(size)
		housed += size
	}
	level := &p.levels[dwellings]
	level.traits = append(level.traits, when(count > 0, occupied))
	level.set(occupancy, yesNo(count > 0))
	level.set(householdCount, count)
	p.levels[households].perParent = append(p.levels[households].perParent, uint32(count))
	return housed
}

func (p *population) addHousehold(size int) {
	held := max(1, p.rng.IntN(9)-4)
	level := &p.levels[households]
	level.traits = append(level.traits, when(held == 1, owner))
	level.set(tenure, held)
	level.set(personCount, size)
	p.levels[persons].perParent = append(p.levels[persons].perParent, uint32(size))

	headAge := 18 + p.rng.IntN(35) + p.rng.IntN(30)
	p.addPerson(1, headAge)
	for member := 1; member < size; member++ {
		switch roll := p.rng.IntN(100); {
		case member == 1 && roll < 70:
			p.addPerson(2, max(18, headAge-6+p.rng.IntN(11)))
		case roll < 94:
			p.addPerson(3, p.rng.IntN(min(headAge-16, 30)))
		default:
			p.addPerson(4+roll%3, p.rng.IntN(60)+p.rng.IntN(45))
		}
	}
}

func (p *population) addPerson(relation, years int) {
	// Each byte of one random number decides one trait, with odds out of 256.
	roll := p.rng.Uint64()
	isWoman := uint8(roll) < 132
	isMigrant := uint8(roll>>8) < 11
	ofWorkingAge := years >= 18 && years < 66
	works := ofWorkingAge && uint8(roll>>16) < 185

	level := &p.levels[persons]
	byAge := when(years >= 3, schoolAge) | when(years >= 14, adult)
	byChance := when(isWoman, woman) | when(works, working) | when(isMigrant, migrant)
	level.traits = append(level.traits, byAge|byChance)
	level.set(relationship, relation)
	level.set(sex, yesNo(isWoman))
	level.set(age, years)
	level.set(ageGroup, 1+min(years/5, ageGroups-1))
	level.set(activity, yesNo(works))
	level.set(birthplace, yesNo(!isMigrant))
}

func when(condition bool, t trait) trait {
	if condition {
		return t
	}
	return 0
}

func yesNo(condition bool) int {
	if condition {
		return 1
	}
	return 2
}
