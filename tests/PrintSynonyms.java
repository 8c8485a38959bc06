import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.analysis.en.EnglishAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.apache.lucene.util.CharsRef;

/** Prints each mapping that Lucene finds in a file of rules, as `from|to`. */
public class PrintSynonyms {
    public static void main(String[] arguments) throws Exception {
        var analyzer = new StandardAnalyzer(EnglishAnalyzer.ENGLISH_STOP_WORDS_SET);
        new SolrSynonymParser(true, true, analyzer) {
            @Override
            public void add(CharsRef from, CharsRef to, boolean keepOriginal) {
                System.out.println((from + "|" + to).replace('\0', ' '));
            }
        }.parse(Files.newBufferedReader(Path.of(arguments[0])));
    }
}
