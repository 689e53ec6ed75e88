package validate

import (
	"context"
	"os"
	"slices"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/store/dataset"
)

// checkSeal checks _SUCCESS and the two documents that it vouches for.
func (r *run) checkSeal() {
	if err := r.Unchanged(); err != nil {
		r.fail(checkManifests, "%v", err)
	}
	var success dataset.Success
	if _, err := dataset.ReadDocument(r.Dir, dataset.SuccessFile, &success); err == nil {
		r.checkDocument(dataset.ValidationFile, success.ValidationSHA256)
	}
}

func (r *run) checkDocument(name, expected string) {
	hash, err := dataset.ReadDocument(r.Dir, name, new(struct{}))
	if err != nil {
		r.fail(checkManifests, "%v", err)
	} else if hash != expected {
		r.fail(checkManifests, "%s was changed after extraction", name)
	}
}

// checkDocuments checks that the manifests and checkpoints agree, and that the folder holds what they list.
func (r *run) checkDocuments() {
	r.ran(checkManifests, checkCheckpoints)
	r.checkDocument(dataset.SourceFile, r.Manifest.SourceSHA256)
	if r.CodebookSHA256 != r.Manifest.CodebookSHA256 {
		r.fail(checkManifests, "%s was changed after extraction", dataset.CodebookFile)
	}
	listed := map[string]bool{}
	for _, part := range r.Manifest.Parts {
		r.checkpoints = append(r.checkpoints, r.readCheckpoint(part))
		listed[dataset.CheckpointPath(part.Name)] = true
		for _, file := range part.Files {
			listed[file.Path] = true
		}
	}
	if !slices.Contains(r.checkpoints, nil) && dataset.Fingerprint(r.checkpoints) != r.Manifest.Fingerprint {
		r.fail(checkCheckpoints, "the checkpoints do not add up to the fingerprint in %s", dataset.ManifestFile)
	}
	ours, foreign := dataset.Survey(r.Dir, r.TableNames())
	for _, name := range append(ours, foreign...) {
		if !listed[name] {
			r.fail(checkFiles, "%s is stray: it is not part of the dataset, and readers could take it for one", name)
		}
	}
}

func (r *run) readCheckpoint(part dataset.PartEntry) *dataset.Checkpoint {
	checkpoint := &dataset.Checkpoint{}
	name := dataset.CheckpointPath(part.Name)
	hash, err := dataset.ReadDocument(r.Dir, name, checkpoint)
	switch {
	case err != nil:
		r.fail(checkCheckpoints, "%v", err)
	case hash != part.CheckpointSHA256:
		r.fail(checkCheckpoints, "%s was changed after extraction", name)
	case dataset.HashOf(checkpoint.Entry(hash)) != dataset.HashOf(part):
		r.fail(checkCheckpoints, "%s disagrees with %s", name, dataset.ManifestFile)
	case checkpoint.Validation.Status != dataset.Passed:
		r.fail(checkCheckpoints, "%s has the status %q", name, checkpoint.Validation.Status)
	default:
		return checkpoint
	}
	return nil
}

// checkHashes checks each Parquet file's bytes and columns.
func (r *run) checkHashes(ctx context.Context) error {
	r.ran(checkFiles)
	return r.eachFile(ctx, func(ctx context.Context, file *dataset.File, _ *dataset.FileRecord) error {
		if info, err := os.Stat(file.FullPath); err != nil || !info.Mode().IsRegular() {
			r.fail(checkFiles, "%s is absent", file.Path)
			r.fail(checkSchemas, "%s was not checked: it is absent", file.Path)
			return nil
		}
		hash, err := durable.HashFile(ctx, file.FullPath)
		if err != nil {
			r.fail(checkFiles, "%s cannot be read: %v", file.Path, err)
		} else if hash != file.SHA256 {
			r.fail(checkFiles, "%s was changed after extraction: its SHA-256 is not the recorded one", file.Path)
		}
		r.ran(checkSchemas)
		footer, err := file.Footer()
		if err != nil {
			return r.absorb(checkSchemas, err)
		}
		if int64(footer.Rows()) != file.Rows {
			r.fail(checkRows, "%s has %d rows, and the manifest says %d", file.Path, footer.Rows(), file.Rows)
		}
		return ctx.Err()
	})
}
