// Package sample writes a seeded, synthetic census in the classic Redatam format.
//
// It has the shape of Argentina's 2022 census and none of its data.
package sample

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/parallel"
)

const (
	// maxPersons keeps every area code within its width and every pointer within 31 bits.
	maxPersons = 200_000_000
	// radiosPerBlock bounds memory: about 90,000 persons are held at a time.
	radiosPerBlock = 128
)

// Request says what to generate. The same Persons and Seed give the same bytes.
type Request struct {
	Folder  string `json:"folder"`
	Persons int    `json:"persons"`
	Seed    uint64 `json:"seed"`
}

// Result names the XML dictionary, whose binary twin lies beside it, and counts each entity's rows.
type Result struct {
	Path string         `json:"path"`
	Rows map[string]int `json:"rows"`
}

// Write generates the census. The folder must be new, empty or hold an earlier sample.
// progress, which may be nil, is told how many persons have been written.
func Write(ctx context.Context, req Request, progress func(done, total int64)) (*Result, error) {
	if req.Persons < 1 || req.Persons > maxPersons {
		return nil, fault.New(fault.Usage, "persons must be between 1 and %d, not %d", maxPersons, req.Persons)
	}
	if progress == nil {
		progress = func(int64, int64) {}
	}
	result, err := write(ctx, req, progress)
	if _, onDisk := errors.AsType[*os.PathError](err); onDisk {
		const format = "cannot write the sample: %v; choose a writable folder with enough space"
		return nil, fault.New(fault.Output, format, err)
	}
	return result, err
}

func write(ctx context.Context, req Request, progress func(done, total int64)) (*Result, error) {
	if err := prepareFolder(req.Folder); err != nil {
		return nil, err
	}
	geo := newGeography(req.Persons, req.Seed)
	if err := geo.write(req.Folder); err != nil {
		return nil, err
	}
	rows, err := writeRecords(ctx, req, geo.radioPersons, progress)
	if err != nil {
		return nil, err
	}
	for i, level := range areaLevels {
		rows[level.name] = geo.count(i)
	}
	// The dictionaries come last, so that an interrupted sample cannot be opened.
	if err := os.WriteFile(filepath.Join(req.Folder, dicName), binaryDictionary(), 0o666); err != nil {
		return nil, err
	}
	path := filepath.Join(req.Folder, dicxName)
	return &Result{Path: path, Rows: rows}, os.WriteFile(path, xmlDictionary(), 0o666)
}

// writeRecords streams dwellings, households and persons, a block of radios at a time.
func writeRecords(
	ctx context.Context, req Request, radioPersons []int, progress func(done, total int64),
) (rows map[string]int, err error) {
	var writers [len(recordLevels)]*entityWriter
	defer func() {
		for _, w := range writers {
			if w != nil {
				err = errors.Join(err, w.close())
			}
		}
	}()
	for i, level := range recordLevels {
		writers[i] = &entityWriter{}
		if err := writers[i].create(req.Folder, level, req.Seed); err != nil {
			return nil, err
		}
	}
	people := newPopulation(req.Seed)
	for len(radioPersons) > 0 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		n := min(radiosPerBlock, len(radioPersons))
		people.generate(radioPersons[:n])
		radioPersons = radioPersons[n:]

		if err := appendBlock(ctx, writers[:], people); err != nil {
			return nil, err
		}
		progress(int64(writers[persons].rows), int64(req.Persons))
	}
	rows = map[string]int{}
	for i, w := range writers {
		rows[recordLevels[i].name] = int(w.rows)
	}
	return rows, nil
}

// appendBlock writes the block that people holds, to several files at once.
func appendBlock(ctx context.Context, writers []*entityWriter, people *population) error {
	var appends []func() error
	for i, w := range writers {
		block := &people.levels[i]
		appends = append(appends, func() error { return w.appendPointers(block) })
		for _, column := range w.columns {
			appends = append(appends, func() error { return column.append(block) })
		}
	}
	run := func(_ context.Context, i int) error { return appends[i]() }
	return parallel.Each(ctx, parallel.Cores(), len(appends), run)
}
