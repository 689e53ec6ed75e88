package query

import (
	"context"
	"strings"

	duckdb "github.com/duckdb/duckdb-go-bindings"

	"rxdb/go/internal/fault"
)

// session is one connection, which is interrupted when its context ends.
type session struct {
	db          *DB
	ctx         context.Context
	connection  duckdb.Connection
	stopWatch   func() bool
	interrupted chan struct{}
}

func (db *DB) connect(ctx context.Context) (*session, error) {
	s := &session{db: db, ctx: ctx, interrupted: make(chan struct{})}
	if duckdb.Connect(db.database, &s.connection) == duckdb.StateError {
		return nil, fault.New(fault.Internal, "cannot connect to the embedded DuckDB")
	}
	s.stopWatch = context.AfterFunc(ctx, func() {
		duckdb.Interrupt(s.connection)
		close(s.interrupted)
	})
	return s, nil
}

func (s *session) close() {
	if !s.stopWatch() {
		<-s.interrupted
	}
	duckdb.Disconnect(&s.connection)
}

func (s *session) failure(message string) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	return s.db.explain(message)
}

func (s *session) execute(sql string) error {
	var result duckdb.Result
	defer duckdb.DestroyResult(&result)
	if duckdb.Query(s.connection, sql, &result) == duckdb.StateError {
		return s.failure(duckdb.ResultError(&result))
	}
	return nil
}

// prepare returns the query that sql ends with. Only CREATE may come before it, as it does in the
// expansion of PIVOT, and is undone with the session: a result may be read twice, so nothing may have an effect.
func (s *session) prepare(sql string) (query duckdb.PreparedStatement, err error) {
	if strings.ContainsRune(sql, 0) {
		return query, fault.New(fault.Usage, "the query holds a NUL character")
	}
	if err := s.execute("BEGIN"); err != nil {
		return query, err
	}
	var statements duckdb.ExtractedStatements
	defer duckdb.DestroyExtracted(&statements)
	count := duckdb.ExtractStatements(s.connection, sql, &statements)
	if count == 0 {
		if message := duckdb.ExtractStatementsError(statements); message != "" {
			return query, s.failure(message)
		}
	}
	for i := range count {
		var statement duckdb.PreparedStatement
		if duckdb.PrepareExtractedStatement(s.connection, statements, i, &statement) == duckdb.StateError {
			// Asking anything else of a statement that failed would abort the process.
			defer duckdb.DestroyPrepare(&statement)
			return query, s.failure(duckdb.PrepareError(statement))
		}
		switch kind, last := duckdb.PreparedStatementType(statement), i == count-1; {
		case duckdb.NParams(statement) > 0:
			err = fault.New(fault.Usage, "the query has a parameter; write its value in its place")
		case last && kind == duckdb.StatementTypeSelect:
			return statement, nil
		case !last && (kind == duckdb.StatementTypeCreate || kind == duckdb.StatementTypeTransaction):
			var result duckdb.Result
			if kind == duckdb.StatementTypeCreate && duckdb.ExecutePrepared(statement, &result) == duckdb.StateError {
				err = s.failure(duckdb.ResultError(&result))
			}
			duckdb.DestroyResult(&result)
		default:
			err = errNotAQuery
		}
		duckdb.DestroyPrepare(&statement)
		if err != nil {
			return query, err
		}
	}
	return query, errNotAQuery
}

var errNotAQuery = fault.New(fault.Usage, "give one query that only reads, such as SELECT, WITH, FROM, PIVOT or DESCRIBE; to save its result, export it")
