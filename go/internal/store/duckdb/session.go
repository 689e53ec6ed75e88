package duckdb

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"

	bindings "github.com/duckdb/duckdb-go-bindings"

	"rxdb/go/internal/base/fault"
)

// session is one connection, which is interrupted when its context ends.
type session struct {
	db          *DB
	ctx         context.Context
	connection  bindings.Connection
	stopWatch   func() bool
	interrupted chan struct{}
	id          bindings.IdxT
	feeds       []Feed
	// feedFailure keeps the kind of an error that DuckDB passes on as text.
	feedFailure atomic.Pointer[error]
}

func (db *DB) connect(ctx context.Context, feeds ...Feed) (*session, error) {
	s := &session{db: db, ctx: ctx, feeds: slices.Concat(db.feeds, feeds), interrupted: make(chan struct{})}
	if bindings.Connect(db.database, &s.connection) == bindings.StateError {
		return nil, fault.New(fault.Internal, "cannot connect to the embedded DuckDB")
	}
	var client bindings.ClientContext
	bindings.ConnectionGetClientContext(s.connection, &client)
	defer bindings.DestroyClientContext(&client)
	s.id = bindings.ClientContextGetConnectionId(client)
	db.sessions.Store(s.id, s)
	s.stopWatch = context.AfterFunc(ctx, s.interrupt)
	return s, nil
}

func (db *DB) sessionOf(client bindings.ClientContext) *session {
	s, _ := db.sessions.Load(bindings.ClientContextGetConnectionId(client))
	return s.(*session)
}

// interrupt runs on a goroutine of its own. If it fails, the query runs on, and then reports the context's error.
func (s *session) interrupt() {
	var unreported error
	defer close(s.interrupted)
	defer fault.Recover(&unreported)
	bindings.Interrupt(s.connection)
}

func (s *session) close() {
	if !s.stopWatch() {
		<-s.interrupted
	}
	bindings.Disconnect(&s.connection)
	s.db.sessions.Delete(s.id)
}

func (s *session) failure(message string) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	if failure := s.feedFailure.Load(); failure != nil {
		return *failure
	}
	return s.db.explain(message)
}

func (s *session) execute(sql string) error {
	var result bindings.Result
	defer bindings.DestroyResult(&result)
	if bindings.Query(s.connection, sql, &result) == bindings.StateError {
		return s.failure(bindings.ResultError(&result))
	}
	return nil
}

func (s *session) executePrepared(statement bindings.PreparedStatement) error {
	var result bindings.Result
	defer bindings.DestroyResult(&result)
	if bindings.ExecutePrepared(statement, &result) == bindings.StateError {
		return s.failure(bindings.ResultError(&result))
	}
	return nil
}

// prepare returns the query that sql ends with. Only CREATE may come before it, as it does in the
// expansion of PIVOT, and is undone with the session: a result may be read twice, so nothing may have an effect.
func (s *session) prepare(sql string) (query bindings.PreparedStatement, err error) {
	if strings.ContainsRune(sql, 0) {
		return query, fault.New(fault.Usage, "the query holds a NUL character")
	}
	if err := s.execute("BEGIN"); err != nil {
		return query, err
	}
	var statements bindings.ExtractedStatements
	defer bindings.DestroyExtracted(&statements)
	count := bindings.ExtractStatements(s.connection, sql, &statements)
	if count == 0 {
		if message := bindings.ExtractStatementsError(statements); message != "" {
			return query, s.failure(message)
		}
	}
	for i := range count {
		var statement bindings.PreparedStatement
		if bindings.PrepareExtractedStatement(s.connection, statements, i, &statement) == bindings.StateError {
			// Asking anything else of a statement that failed would abort the process.
			defer bindings.DestroyPrepare(&statement)
			return query, s.failure(bindings.PrepareError(statement))
		}
		kind := bindings.PreparedStatementType(statement)
		last := i == count-1
		switch {
		case bindings.NParams(statement) > 0:
			err = fault.New(fault.Usage, "the query has a parameter; write its value in its place")
		case last && kind == bindings.StatementTypeSelect:
			return statement, nil
		case !last && kind == bindings.StatementTypeCreate:
			err = s.executePrepared(statement)
		case !last && kind == bindings.StatementTypeTransaction:
		// It is passed over, since the session is one transaction already.
		default:
			err = errNotAQuery
		}
		bindings.DestroyPrepare(&statement)
		if err != nil {
			return query, err
		}
	}
	return query, errNotAQuery
}

var errNotAQuery = fault.New(fault.Usage,
	"give one query that only reads, such as SELECT, WITH, FROM, PIVOT or DESCRIBE; to save its result, export it")
