package derive

import (
	"context"
	"strings"

	"github.com/zeebo/xxh3"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// sampler keeps the rows under those of one entity whose key hashes low.
// It goes by nothing else, so the choice is the same from any source and in any selection.
type sampler struct {
	by    *schema.Entity
	seed  uint64
	share float64
}

func newSampler(source scan.Source, e *schema.Entity, f Filter) (_ *sampler, err error) {
	if f.Sample == nil || !(0 < *f.Sample && *f.Sample <= 1) {
		return nil, fault.New(fault.Usage, "`sample` is the share to keep, above 0 and up to 1, as in `sample=0.1`")
	}
	s := &sampler{by: e, seed: column.Mix(uint64(f.Seed) + 1), share: *f.Sample}
	if f.SampleBy != "" {
		if s.by, err = source.Schema().Entity(f.SampleBy); err != nil {
			return nil, err
		}
	}
	if !s.by.Contains(e) || s.by.IsRoot() {
		ancestry := strings.Join(schema.Names(e.Path()[1:]), ", ")
		return nil, fault.New(fault.Usage, "`sample_by` must be the entity or one above it (%s), and not %s",
			ancestry, s.by.Name)
	}
	return s, nil
}

func (s *sampler) Columns() []layout.Column      { return scan.IdentityColumns(s.by) }
func (s *sampler) Prepare(context.Context) error { return nil }

func (s *sampler) NewWrapper(context.Context) func(scan.Batch) (scan.Batch, error) {
	var identities scan.Identities
	kept := []uint32{}
	return func(batch scan.Batch) (scan.Batch, error) {
		if err := identities.Read(batch, s.by); err != nil {
			return nil, err
		}
		kept = kept[:0]
		for _, run := range identities.Scopes {
			scope := column.Mix(xxh3.HashString(run.Code) + s.seed)
			for row := run.Rows.Lo; row < run.Rows.Hi; row++ {
				if asFraction(column.Mix(scope+uint64(identities.Seqs[row]))) < s.share {
					kept = append(kept, uint32(row))
				}
			}
		}
		batch.Keep(kept)
		return batch, nil
	}
}

// asFraction spreads hashes evenly from 0 to just below 1.
func asFraction(hash uint64) float64 { return float64(hash>>11) / (1 << 53) }
