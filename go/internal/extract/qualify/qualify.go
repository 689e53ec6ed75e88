// Package qualify tries a real RedEngine on a small area, in several ways that must agree.
package qualify

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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
	"rxdb/go/internal/model/schema"
)

// Request says what to qualify.
type Request struct {
	engine.Options
	// LogFile, if named, gets each program with its diagnostics and the shapes of its outputs.
	LogFile string `json:"log"`
}

// Run fails only if it cannot start. What the engine does wrong is in the report.
func Run(ctx context.Context, request Request, progress func(step string)) (*Report, error) {
	options := request.Options
	options.Rediscover = true
	if request.LogFile == "" {
		return qualify(ctx, options, progress)
	}
	// The log is written as the programs run, so that it survives whatever they do.
	log, err := os.OpenFile(request.LogFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, fault.New(fault.Output, "cannot begin the log, which must be a new file: %w", err)
	}
	defer log.Close()
	options.Log = log
	report, err := qualify(ctx, options, progress)
	if err != nil {
		fmt.Fprintln(log, "stopped:", fault.KindOf(err))
		return nil, err
	}
	_, err = fmt.Fprintln(log, report.Text)
	return report, fault.Wrap(fault.Output, err, "cannot write the log")
}

func qualify(ctx context.Context, options engine.Options, progress func(step string)) (*Report, error) {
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
		scratch, err := durable.NewScratch("qualify")
		if err != nil {
			return nil, err
		}
		defer scratch.Remove()
		q.folder = scratch.Dir
		q.examine(ctx, opened.Database, opened.Options)
		q.noteFallbacks(opened.Database)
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
		firstLine, _, _ := strings.Cut(err.Error(), "\n")
		step.Detail = withoutSmallCounts(firstLine)
	}
	q.Steps = append(q.Steps, step)
	return err
}

// examine stops at the first step that the later ones need.
func (q *qualifier) examine(ctx context.Context, db engine.Database, options engine.Options) {
	q.Runtime = new(db.Runtime())
	q.Warnings = db.Warnings()
	var counted *schema.Schema
	err := q.step("count the records", func() (_ string, err error) {
		counted, err = engine.CountedSchema(ctx, db)
		return "", err
	})
	if err != nil {
		return
	}
	q.describe(counted)
	var t *trial
	err = q.step("choose an area and try its variables", func() (_ string, err error) {
		if t, err = chooseTrial(ctx, db, counted); err != nil {
			return "", err
		}
		q.Warnings = append(q.Warnings, t.unavailable...)
		return t.summary, nil
	})
	if err != nil {
		return
	}
	q.compare(ctx, db, t, options)
	if q.OK && t.entity.IsRecord() { // a database of areas alone is read in a few programs
		q.forecast(ctx, db, t)
	}
}

// compare extracts the trial's area in several ways.
func (q *qualifier) compare(ctx context.Context, db engine.Database, t *trial, options engine.Options) {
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
		result, err := q.extractQuietly(ctx, db, request)
		switch {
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

// extractQuietly keeps values out of the error.
func (q *qualifier) extractQuietly(
	ctx context.Context, db engine.Database, request extract.Request,
) (*extract.Result, error) {
	request.Output = filepath.Join(q.folder, fmt.Sprint(len(q.Steps)))
	result, err := extract.Run(ctx, db, request, nil)
	if fault.KindOf(err) == fault.Validation && request.ValidationLevel != "counts" {
		return nil, fault.New(fault.Validation, "the records differ from the engine's one-way counts; "+
			"the details name values, so they are left out")
	}
	return result, err
}

// smallCount matches a small number that rxdb's messages give as a count of records.
var smallCount = regexp.MustCompile(`\b(holds|count is|counts|after|among the|of the|put|gave|counted) \d{1,2}\b`)

func withoutSmallCounts(message string) string {
	return smallCount.ReplaceAllString(message, "$1 under 100")
}
