<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>99000001</PMID>
<Article>
<Journal><JournalIssue><Volume>12</Volume><Issue>3</Issue><PubDate><Year>2019</Year><Month>May</Month></PubDate></JournalIssue><Title>Journal of Invented Trials</Title></Journal>
<ArticleTitle>Lantern <i>walks</i> and sleep in naïve beekeepers</ArticleTitle>
<Pagination><MedlinePgn>101-9</MedlinePgn></Pagination>
<Abstract><AbstractText Label="BACKGROUND">Little is known.</AbstractText>
<AbstractText Label="RESULTS">Sleep rose (p &lt; 0.05) in 10<sup>3</sup> nights.</AbstractText></Abstract>
<AuthorList><Author><LastName>Quillfeather</LastName><ForeName>Orla</ForeName></Author><Author><CollectiveName>Lantern Study Group</CollectiveName></Author></AuthorList>
<Language>eng</Language>
<PublicationTypeList><PublicationType>Randomized Controlled Trial</PublicationType></PublicationTypeList>
</Article>
<CommentsCorrectionsList><CommentsCorrections RefType="CommentIn"><RefSource>J Invent Trials. 2020</RefSource><PMID>99000002</PMID></CommentsCorrections></CommentsCorrectionsList>
<MeshHeadingList><MeshHeading><DescriptorName MajorTopicYN="Y">Sleep</DescriptorName><QualifierName>physiology</QualifierName></MeshHeading><MeshHeading><DescriptorName>Walking</DescriptorName></MeshHeading></MeshHeadingList>
<KeywordList><Keyword>lanterns</Keyword></KeywordList>
</MedlineCitation>
<PubmedData><ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.5555/cited</ArticleId></ArticleIdList></Reference></ReferenceList>
<ArticleIdList><ArticleId IdType="doi">10.5555/lantern.2019.001</ArticleId></ArticleIdList></PubmedData>
</PubmedArticle>
</PubmedArticleSet>
