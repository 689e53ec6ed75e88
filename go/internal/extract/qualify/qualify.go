// Package qualify tries a real RedEngine on a small area, in several ways that must agree.
package qualify

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/version"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic"
	"rxdb/go/internal/engine/open"
	"rxdb/go/internal/extract"
)

// Run fails only if it cannot start. What the engine does wrong is in the report.
func Run(ctx context.Context, options engine.Options, progress func(step string)) (*Report, error) {
	q := &qualifier{Report: Report{OK: true, Host: version.ThisHost()}, progress: progress}
	var opened *open.Source
	err := q.step("open and probe", func() (_ string, err error) {
		opened, err = open.Database(ctx, open.Request{Options: options, Engine: "redengine"})
		return "", err
	})
	if slices.Contains([]fault.Kind{fault.Usage, fault.DatabaseOpen, fault.IncompatibleRuntime}, fault.KindOf(err)) {
		return nil, err
	}
	if err == nil {
		defer opened.Close()
		q.describe(opened.Database)
		scratch, err := durable.NewScratch("qualify")
		if err != nil {
			return nil, err
		}
		defer scratch.Remove()
		q.folder = scratch.Dir
		q.compare(ctx, opened.Database, opened.Options)
	}
	q.Text = q.String()
	return &q.Report, ctx.Err()
}

type qualifier struct {
	Report
	progress    func(step string)
	folder      string
	fingerprint string // of the first extraction
}

func (q *qualifier) step(name string, work func() (detail string, err error)) error {
	q.progress(name)
	began := time.Now()
	detail, err := work()
	step := Step{Name: name, Seconds: time.Since(began).Seconds(), Detail: detail}
	if err != nil {
		// Later lines quote what the engine printed, which could be anything.
		q.OK = false
		step.Error = fault.KindOf(err)
		step.Detail, _, _ = strings.Cut(err.Error(), "\n")
	}
	q.Steps = append(q.Steps, step)
	return err
}

func (q *qualifier) compare(ctx context.Context, db engine.Database, options engine.Options) {
	var t *trial
	err := q.step("choose an area and try its variables", func() (_ string, err error) {
		if t, err = chooseTrial(ctx, db); err != nil {
			return "", err
		}
		q.Warnings = append(q.Warnings, t.unavailable...)
		return t.summary, nil
	})
	if err != nil {
		return
	}
	request := extract.Request{Request: t.request, Workers: 1, ValidationLevel: "counts"}
	request.Partition = t.levels[0]
	for width := 1; width <= 3; width++ {
		request.BatchWidth = width
		if q.extract(ctx, db, fmt.Sprintf("width %d%s", width, by(request.Partition)), request) != nil {
			return
		}
	}
	request.BatchWidth = 0
	request.Partition = t.levels[len(t.levels)-1]
	request.ValidationLevel = "reaggregate"
	_ = q.extract(ctx, db, "validated against one-way counts"+by(request.Partition), request)

	if !strings.EqualFold(filepath.Ext(options.Path), ".rxdb") {
		if native, err := classic.Open(ctx, options); err == nil { // it opened a moment ago, to list the files
			defer native.Close()
			_ = q.extract(ctx, native, "the native engine", request)
		}
	}
}

func by(level string) string {
	if level == "" {
		return ""
	}
	return ", by " + level
}

func (q *qualifier) extract(ctx context.Context, db engine.Database, name string, request extract.Request) error {
	return q.step(name, func() (string, error) {
		request.Output = filepath.Join(q.folder, fmt.Sprint(len(q.Steps)))
		result, err := extract.Run(ctx, db, request, nil)
		switch {
		case fault.KindOf(err) == fault.Validation && request.ValidationLevel != "counts":
			return "", fault.New(fault.Validation, "the records differ from the engine's one-way counts; "+
				"the details name values, so they are left out")
		case err != nil:
			return "", err
		case q.fingerprint == "":
			q.fingerprint = result.Fingerprint
			return "", nil
		case q.fingerprint != result.Fingerprint:
			return "", fault.New(fault.Validation, "the records differ from those of the first extraction")
		}
		return "same records", nil
	})
}
