import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.jena.query.QueryExecution;
import org.apache.jena.query.QueryExecutionFactory;
import org.apache.jena.query.QueryFactory;
import org.apache.jena.query.ResultSetFormatter;
import org.apache.jena.query.Syntax;
import org.apache.jena.rdf.model.Model;
import org.apache.jena.riot.RDFDataMgr;

/** Loads an RDF file, and answers each query file in strict SPARQL 1.1 into FILE.json. */
public class JenaQueries {
    public static void main(String[] files) throws Exception {
        Model graph = RDFDataMgr.loadModel(files[0]);
        for (int i = 1; i < files.length; i++) {
            System.err.println(files[i]);
            var query = QueryFactory.create(Files.readString(Path.of(files[i])), Syntax.syntaxSPARQL_11);
            try (QueryExecution run = QueryExecutionFactory.create(query, graph);
                    OutputStream answer = Files.newOutputStream(Path.of(files[i] + ".json"))) {
                ResultSetFormatter.outputAsJSON(answer, run.execSelect());
            }
        }
    }
}
