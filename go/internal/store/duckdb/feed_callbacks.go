package duckdb

/*
#include <stdint.h>
#include <stdlib.h>
extern void feedBind(void *info);
extern void feedInit(void *info);
extern void feedFill(void *info, void *chunk);
extern void feedForget(void *box);
*/
import "C"
import (
	"errors"
	"runtime/cgo"
	"unsafe"

	bindings "github.com/duckdb/duckdb-go-bindings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
)

// box puts a handle to a Go value in C memory, for DuckDB to keep until it calls feedForget.
func box(value any) unsafe.Pointer {
	boxed := C.malloc(C.size_t(unsafe.Sizeof(cgo.Handle(0))))
	*(*cgo.Handle)(boxed) = cgo.NewHandle(value)
	return boxed
}

func unbox(boxed unsafe.Pointer) any { return (*cgo.Handle)(boxed).Value() }

// registerFeeds gives the database the table function that reads feeds.
func (s *session) registerFeeds() error {
	function := bindings.CreateTableFunction()
	defer bindings.DestroyTableFunction(&function)
	number := bindings.CreateLogicalType(bindings.TypeBigInt)
	defer bindings.DestroyLogicalType(&number)
	bindings.TableFunctionSetName(function, feedFunction)
	bindings.TableFunctionAddParameter(function, number)
	bindings.TableFunctionSetExtraInfo(function, box(s.db), C.feedForget)
	bindings.TableFunctionSetBind(function, C.feedBind)
	bindings.TableFunctionSetInit(function, C.feedInit)
	bindings.TableFunctionSetFunction(function, C.feedFill)
	bindings.TableFunctionSupportsProjectionPushdown(function, true)
	if bindings.RegisterTableFunction(s.connection, function) == bindings.StateError {
		return fault.New(fault.Internal, "the embedded DuckDB refuses rxdb's table function")
	}
	return nil
}

// guarded runs a callback's work, and gives DuckDB any failure, a panic included.
func guarded(report func(message string), work func() error) {
	var err error
	defer func() {
		if err != nil {
			report(err.Error())
		}
	}()
	defer fault.Recover(&err)
	err = work()
}

var bindingTypes = map[column.Type]bindings.Type{
	column.Int32:   bindings.TypeInteger,
	column.Int64:   bindings.TypeBigInt,
	column.Float64: bindings.TypeDouble,
	column.Text:    bindings.TypeVarchar,
}

//export feedBind
func feedBind(pointer unsafe.Pointer) {
	info := bindings.BindInfo{Ptr: pointer}
	guarded(func(message string) { bindings.BindSetError(info, message) }, func() error {
		var client bindings.ClientContext
		bindings.TableFunctionGetClientContext(info, &client)
		defer bindings.DestroyClientContext(&client)
		argument := bindings.BindGetParameter(info, 0)
		defer bindings.DestroyValue(&argument)

		s := unbox(bindings.BindGetExtraInfo(info)).(*DB).sessionOf(client)
		number := bindings.GetInt64(argument)
		if number < 0 || number >= int64(len(s.feeds)) {
			return errors.New(feedFunction + " is for rxdb's own use")
		}
		for _, c := range s.feeds[number].Columns {
			t := bindings.CreateLogicalType(bindingTypes[c.Type])
			bindings.BindAddResultColumn(info, c.Name, t)
			bindings.DestroyLogicalType(&t)
		}
		bindings.BindSetBindData(info, box(pass{session: s, feed: s.feeds[number]}), C.feedForget)
		return nil
	})
}

// feedInit leaves DuckDB its default of one thread for the pass, which keeps the rows in order.
//
//export feedInit
func feedInit(pointer unsafe.Pointer) {
	info := bindings.InitInfo{Ptr: pointer}
	guarded(func(message string) { bindings.InitSetError(info, message) }, func() error {
		p := new(unbox(bindings.InitGetBindData(info)).(pass))
		wanted := make([]int, bindings.InitGetColumnCount(info))
		for i := range wanted {
			wanted[i] = int(bindings.InitGetColumnIndex(info, bindings.IdxT(i)))
		}
		p.start(wanted)
		bindings.InitSetInitData(info, box(p), C.feedForget)
		return nil
	})
}

//export feedFill
func feedFill(pointer, chunk unsafe.Pointer) {
	info := bindings.FunctionInfo{Ptr: pointer}
	guarded(func(message string) { bindings.FunctionSetError(info, message) }, func() error {
		p := unbox(bindings.FunctionGetInitData(info)).(*pass)
		err := p.fill(bindings.DataChunk{Ptr: chunk})
		if err != nil {
			p.session.feedFailure.CompareAndSwap(nil, &err)
		}
		return err
	})
}

//export feedForget
func feedForget(boxed unsafe.Pointer) {
	guarded(func(string) {}, func() error {
		value := unbox(boxed)
		(*cgo.Handle)(boxed).Delete()
		C.free(boxed)
		if p, isRunning := value.(*pass); isRunning {
			p.stop()
		}
		return nil
	})
}
